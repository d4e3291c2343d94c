extends TestCase
## The base of the native classes' tests. Each starts in a new world, and leaves the project's behind.

const ARENA: String = "res://tests/fixtures/native/arena.toml"

var hero: StatBlock
var goblin: StatBlock


func before_each() -> void:
	StatWorld.reset(StatRules.from_layers([ARENA]))
	hero = add_block("Hero")
	goblin = add_block()


func after_each() -> void:
	for child: Node in get_children():
		child.free()
	get_tree().paused = false
	StatWorld.auto_advance = true
	StatWorld.set_recorded_events(null)
	StatWorld.reset(StatRules.from_project())


## Gives a block whose parent is a new character in the tree.
func add_block(kit: StringName = &"", save_key: String = "") -> StatBlock:
	var block := StatBlock.new()
	block.kit = kit
	block.save_key = save_key
	var body := Node2D.new()
	body.add_child(block)
	add_child(body)
	return block


## Gives a list that each emission of the signal adds its arguments to, until the test ends.
func listen(to: Signal) -> Array:
	var heard: Array = []
	to.connect(_hear.bind(heard))
	return heard


func _hear(...arguments: Array) -> void:
	var heard: Array = arguments.pop_back()
	heard.append(arguments)
