extends Node
## The scene that the server and the client both have, with a way for the server to ask the client.

signal answered(answer: Variant)

const ARENA: String = "res://tests/fixtures/native/arena.toml"
## The seconds after which either side gives up waiting.
const PATIENCE: float = 60.0

var network := StatNetwork.new()
var hero: StatBlock
var goblin: StatBlock
var spy: StatBlock
## The node whose methods the server's `ask` calls on the client.
var player: Node


func _init() -> void:
	name = "Match"
	process_mode = PROCESS_MODE_ALWAYS
	network.name = "Network"
	add_child(network)
	hero = add_block("Hero", &"Hero")
	goblin = add_block("Goblin", &"Hero")
	spy = add_block("Spy", &"")


# With a fixed frame rate Godot does not wait, and the two processes' clocks would drift apart.
func _physics_process(delta: float) -> void:
	var frame: int = roundi(delta * 1e6)
	OS.delay_usec(frame - Time.get_ticks_usec() % frame)


func add_block(block_name: String, kit: StringName) -> StatBlock:
	var block := StatBlock.new()
	block.name = block_name
	block.kit = kit
	add_child(block)
	return block


func until(holds: Callable) -> bool:
	var end: float = Time.get_ticks_msec() + PATIENCE * 1000
	while not holds.call() and Time.get_ticks_msec() < end:
		await get_tree().physics_frame
	return holds.call()


## Gives the result of a method of the client's player, or null if none comes.
func ask(method: StringName) -> Variant:
	var answers: Array = []
	answered.connect(func(answer: Variant) -> void: answers.append(answer), CONNECT_ONE_SHOT)
	_play.rpc(method)
	await until(func() -> bool: return not answers.is_empty() or multiplayer.get_peers().is_empty())
	return answers.pop_back()


@rpc("reliable")
func _play(method: StringName) -> void:
	_answer.rpc_id(1, await player.call(method))


@rpc("any_peer", "reliable")
func _answer(answer: Variant) -> void:
	answered.emit(answer)
