extends TestCase
## Does in code what docs/godot.md says to click, with the page's own script and rules.

const Live := preload("res://addons/statblock/live/live.gd")
const Settings := preload("res://addons/statblock/settings.gd")

const RULES: String = "res://rules/game.toml"

var _goblin: CharacterBody2D


func before_each() -> void:
	_goblin = _add_goblin(0)


func after_each() -> void:
	for child: Node in get_children():
		child.free()
	ProjectSettings.set_setting(Settings.LAYERS, null)
	StatWorld.reset(StatRules.from_project())


func test_space_slows_the_goblin_for_two_seconds() -> void:
	check_near(await _pixels_in(60), 100, 2)
	var space: InputEventKey = InputEventKey.new()
	space.keycode = KEY_SPACE
	space.pressed = true
	get_viewport().push_input(space)
	check_near(await _pixels_in(120), 100, 2)
	check_near(await _pixels_in(60), 100, 2)


func test_the_goblin_goes_when_it_dies() -> void:
	StatBlock.of(_goblin).damage(40)
	check(_goblin.is_queued_for_deletion(), "the goblin is freed")


func test_saving_the_rules_speeds_the_goblin_up() -> void:
	var text: String = FileAccess.get_file_as_string(RULES)
	_save("")
	_use_rules_folder()
	add_child(Live.new())
	check_near(await _pixels_in(60), 100, 2)
	_save(text)
	await frames(40)
	check_near(await _pixels_in(60), 150, 2)
	check_equal(StatWorld.rules().diagnostics(), [])


func test_the_exported_variables_are_checked() -> void:
	check_equal(StatNames.warnings(_goblin), PackedStringArray())
	_goblin.on_touch = &"Poisond"
	_goblin.fears.append(&"Status.Debuf")
	check_equal(StatNames.warnings(_goblin).size(), 2)


func test_the_goblin_wades_through_mud() -> void:
	var mud: StatArea2D = _with_shape(StatArea2D.new(), 100)
	mud.surface = &"Mud"
	add_child(mud)
	await physics_frames(4)
	check_near(await _pixels_in(60), 60, 2)


func test_spit_hits_once_and_then_cools_down() -> void:
	_use_rules_folder()
	var victim: StatBlock = StatBlock.of(_add_goblin(100))
	var projectile: StatProjectile2D = _with_shape(StatProjectile2D.new(), 10)
	projectile.get_child(0).owner = projectile
	var scene: PackedScene = PackedScene.new()
	scene.pack(projectile)
	projectile.free()
	for _attempt: int in 2:
		_goblin.spit(scene, Vector2.RIGHT)
		await physics_frames(40)
		check_equal(victim.vital_value("Health"), 28)


func _add_goblin(x: float) -> CharacterBody2D:
	var goblin: CharacterBody2D = _with_shape(CharacterBody2D.new(), 10)
	var block: StatBlock = StatBlock.new()
	block.name = "StatBlock"
	block.kit = &"Goblin"
	goblin.add_child(block)
	goblin.set_script(load("res://goblin.gd"))
	goblin.position.x = x
	add_child(goblin)
	return goblin


func _with_shape(node: Node2D, radius: float) -> Node2D:
	var collision: CollisionShape2D = CollisionShape2D.new()
	collision.shape = CircleShape2D.new()
	collision.shape.radius = radius
	node.add_child(collision)
	return node


func _pixels_in(frame_count: int) -> float:
	await physics_frames(1)
	var start: float = _goblin.position.x
	await physics_frames(frame_count)
	return _goblin.position.x - start


func _use_rules_folder() -> void:
	ProjectSettings.set_setting(Settings.LAYERS, PackedStringArray(["adventure", RULES.get_base_dir()]))
	StatWorld.reload(StatRules.from_project())


func _save(text: String) -> void:
	FileAccess.open(RULES, FileAccess.WRITE).store_string(text)
