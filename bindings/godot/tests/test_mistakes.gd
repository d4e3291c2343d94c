extends "arena_case.gd"
## A mistake is one Godot error that names the cause, and changes nothing.

const ODD_VALUES: Array = [null, true, -1, 1 << 62, NAN, -INF, "", "x", Vector2.INF, [null], {1: 2}]


func test_a_wrong_name_gets_a_suggestion() -> void:
	check_equal(goblin.apply("Slwo"), 0)
	check_error("StatBlock.apply: unknown effect `Slwo`; did you mean `Slow`?")
	check_equal(goblin.value("speed"), 0)
	check_error("did you mean `Speed`?")
	goblin.damage(1, {type = "Fier"})
	check_error("did you mean `Fire`?")
	StatWorld.set_recorded_events(["died", "damage"])
	check_error("unknown event `damage`; did you mean `damaged`?")
	goblin.vital_by_role("helth")
	check_error("did you mean `health`?")
	check_equal(goblin.vital_value("Health"), 100)


func test_a_wrong_kit_names_its_node() -> void:
	var block: StatBlock = add_block("Gaint")
	check_error("StatBlock %s: unknown kit `Gaint`; did you mean `Giant`?" % block.get_path())
	check(not block.is_spawned())


func test_a_wrong_option_gets_a_suggestion() -> void:
	goblin.apply("Slow", {magnitude = 1, duraton = 2})
	check_error("unknown option `duraton`; did you mean `duration`?")
	goblin.hold("Slow", {duration = 2})
	check_error("unknown option `duration`; write one of source, magnitude")
	check_equal(goblin.instances(), [])


func test_a_wrong_type_is_named() -> void:
	goblin.apply("Slow", {duration = "2"})
	check_error('`duration` must be a number of seconds, at least 0, not "2"')
	goblin.apply("Slow", {stacks = 1.5})
	check_error("`stacks` must be a whole number")
	goblin.apply("Slow", {source = self})
	check_error("`source` must be a StatBlock, or a node with one as a child")
	hero.try_activate("Bolt", {target = goblin})
	check_error("`target` must be a StatBlock, or a node with one as a child")
	goblin.damage(1, {tags = "Mood.Calm"})
	check_error("`tags` must be an Array")
	goblin.hold_custom({})
	check_error("the key `label` is missing")
	goblin.damage(NAN)
	check_error("StatBlock.damage")


func test_typed_collections_and_numbers_from_json_are_taken() -> void:
	var params: Dictionary[String, float] = {"crit": 1.0}
	var options: Dictionary[StringName, Variant] = {params = params, tags = PackedStringArray(["Mood.Calm"])}
	check_equal(goblin.damage(5, options).dealt, 5)
	check(goblin.apply("Poison", JSON.parse_string('{"stacks": 1, "source": null}')) != 0)
	var targets: Array[StatBlock] = [goblin]
	check(hero.activate("Bolt", {targets = targets, origin = Vector2i(1, 2)}) != null)


func test_no_odd_option_panics() -> void:
	var freed := Node.new()
	var values: Array = ODD_VALUES + [freed, RefCounted.new()]
	freed.free()
	var keys: String = "source magnitude rank params origin hit_data duration stacks type parts tags targets"
	for key: String in keys.split(" ") + PackedStringArray(["target"]):
		for index: int in values.size():
			var options: Dictionary = {key: values[index]}
			goblin.apply("Slow", options)
			goblin.damage(0, options)
			hero.activate("Arrow", options)
	_check_only_own_errors()


func test_no_odd_argument_of_any_method_panics() -> void:
	var arrow: StatActivation = hero.activate("Arrow")
	var network: StatNetwork = StatNetwork.new()
	add_child(network)
	for object: Object in [hero, arrow, StatWorld.rules(), network, StatWorld]:
		for method: Dictionary in ClassDB.class_get_method_list(object.get_class(), true):
			for odd: Variant in [-1, NAN, 1 << 62, INF]:
				var arguments: Array = method.args.map(
					func(it: Dictionary) -> Variant:
						return null if it.type == TYPE_OBJECT else type_convert(odd, it.type)
				)
				var result: Variant = object.callv(method.name, arguments)
				if result is StatBlock and not result.is_inside_tree():
					result.free()
			hero.respawn()
	_check_only_own_errors()


func _check_only_own_errors() -> void:
	var errors: Array[String] = error_log.take_all()
	check(errors.size() > 100)
	check_equal(errors.filter(func(error: String) -> bool: return not error.begins_with("Stat")), [])
