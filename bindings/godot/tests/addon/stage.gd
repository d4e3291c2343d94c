extends TestCase
## The base of the tests of nodes and controls: a new world, and characters in two or three dimensions.

## Whether the nodes that are made next are 3D ones.
var is_3d: bool = false


func before_each() -> void:
	StatWorld.reset(StatRules.from_layers(["res://tests/addon/rules.toml"]))


func after_each() -> void:
	for child: Node in get_children():
		child.free()
	StatWorld.reset(StatRules.from_project())


## Adds a body with a block, and gives the block.
func character(kit: StringName, x: float = 0, save_key: StringName = &"") -> StatBlock:
	var body: Node = CharacterBody3D.new() if is_3d else CharacterBody2D.new()
	var block: StatBlock = StatBlock.new()
	block.kit = kit
	block.save_key = save_key
	body.add_child(block)
	place(body, x)
	return block


## Adds a body or an area on the x axis, with a round shape of radius 10.
func place(node: Node, x: float = 0, parent: Node = self) -> Node:
	var collision: Node = CollisionShape3D.new() if is_3d else CollisionShape2D.new()
	collision.shape = SphereShape3D.new() if is_3d else CircleShape2D.new()
	collision.shape.radius = 10
	node.add_child(collision)
	node.position.x = x
	parent.add_child(node)
	return node


## Moves a character, and waits until physics has reported that.
func move(block: StatBlock, x: float) -> void:
	block.get_parent().position.x = x
	await settle()


func settle() -> void:
	await physics_frames(4)
