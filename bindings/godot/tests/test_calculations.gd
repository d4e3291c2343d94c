extends "arena_case.gd"
## Calculations in GDScript.


func test_a_calculation_reads_its_context_and_any_block() -> void:
	var seen: Array = []
	var aimed: Callable = func(context: StatContext) -> float:
		seen.assign(
			[context.source(), context.target(), context.effect(), context.ability(), context.origin()]
		)
		seen.append_array([context.captured("Power"), context.hit_has_tag("Damage.Fire")])
		var left: float = context.target().vital_fraction("Health") * hero.value("Speed")
		return context.input() * context.hit_data().part * left + context.param("range")
	check(StatWorld.register_calculation("Aimed", aimed))
	goblin.damage(50)
	goblin.apply(
		"Bullet", {source = hero, params = {range = 4}, origin = Vector2(1, 2), hit_data = {part = 3}}
	)
	check_equal(goblin.vital_value("Health"), 16)
	check_equal(seen, [hero, goblin, &"Bullet", &"", Vector3(1, 2, 0), 10.0, true])


func test_a_calculation_takes_part_in_estimates_and_survives_a_reset() -> void:
	StatWorld.register_calculation(
		"Aimed", func(context: StatContext) -> int: return int(context.input()) * 2
	)
	StatWorld.reset()
	check_equal(goblin.estimate_effect("Bullet", {source = hero}).totals.damage.mean, 40)


func test_a_calculation_that_gives_no_number_fails_the_command() -> void:
	StatWorld.register_calculation("Aimed", func(_context: StatContext) -> String: return "much")
	goblin.apply("Bullet", {source = hero})
	check_error("its function gave much, which is no number")
	StatWorld.register_calculation("Aimed", func() -> float: return 1.0)
	goblin.apply("Bullet", {source = hero})
	check_error("expected 0 argument")
	check_error("its function gave <null>")
	check_equal(goblin.vital_value("Health"), 100)


func test_a_calculation_cannot_change_the_world() -> void:
	var meddler: Callable = func(context: StatContext) -> float:
		hero.damage(5)
		hero.statuses()
		return context.input()
	StatWorld.register_calculation("Aimed", meddler)
	goblin.apply("Bullet", {source = hero})
	check_error("StatBlock.damage: a calculation or a request's check can only read the world")
	check_error("StatBlock.statuses: a calculation cannot ask this")
	check_equal([hero.vital_value("Health"), goblin.vital_value("Health")], [100.0, 80.0])


func test_a_calculation_may_free_a_node() -> void:
	var reaper: Callable = func(context: StatContext) -> float:
		context.source().free()
		return context.input()
	StatWorld.register_calculation("Aimed", reaper)
	goblin.apply("Bullet", {source = hero})
	await physics_frames()
	check_equal([StatWorld.entity_count(), goblin.vital_value("Health")], [1, 80.0])


func test_a_context_that_is_kept_says_that_it_has_ended() -> void:
	var kept: Array[StatContext] = []
	var hoarder: Callable = func(context: StatContext) -> float:
		kept.append(context)
		return 0.0
	StatWorld.register_calculation("Aimed", hoarder)
	goblin.apply("Bullet", {source = hero})
	check_equal(kept[0].input(), 0)
	check_error("its calculation has ended")


func test_a_wrong_name_of_a_calculation_gets_a_suggestion() -> void:
	check(not StatWorld.register_calculation("Aimd", absf))
	check_error("did you mean `Aimed`?")
