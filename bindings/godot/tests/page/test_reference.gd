extends TestCase
## Runs the examples of docs/godot-reference.md.

const RULES: String = """
vitals.Health = 100
calculations.Headshot.native = true
effects.Bullet.on_apply = [{ damage = 20, calculation = "Headshot" }]
"""


func before_each() -> void:
	StatWorld.reset(StatRules.from_toml(RULES))


func after_each() -> void:
	for child: Node in get_children():
		child.free()
	StatWorld.reset(StatRules.from_project())


func test_a_game_is_saved_to_a_file_and_loaded() -> void:
	var saves: Node = _add_example("res://saves.gd")
	var hero: StatBlock = _add_block(Vector2.ZERO)
	hero.save_key = "hero"
	for damage: float in [10.0, 20.0]:
		hero.damage(damage)
		saves.save_game("user://reference.save")
	hero.kill()
	check(saves.load_game("user://reference.save"))
	check_equal(hero.vital_value("Health"), 70)


func test_a_headshot_counts_three_times() -> void:
	_add_example("res://headshots.gd")
	var goblin: StatBlock = _add_block(Vector2.ZERO)
	goblin.apply("Bullet")
	goblin.apply("Bullet", {hit_data = {part = 7}})
	check_equal(goblin.vital_value("Health"), 20)


func test_the_referee_checks_the_range() -> void:
	var referee: StatNetwork = _add_example("res://referee.gd")
	var request: Dictionary = {user = _add_block(Vector2.ZERO), targets = [_add_block(Vector2(300, 0))]}
	check_equal(referee.request_check.call(request), true)
	request.targets.append(_add_block(Vector2(301, 0)))
	check_equal(referee.request_check.call(request), "out of range")


func _add_example(path: String) -> Node:
	var node: Node = load(path).new()
	add_child(node)
	return node


func _add_block(place: Vector2) -> StatBlock:
	var body := Node2D.new()
	body.position = place
	body.add_child(StatBlock.new())
	add_child(body)
	return StatBlock.of(body)
