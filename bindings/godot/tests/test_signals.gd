extends "arena_case.gd"
## What signals pass, when they come, and what their handlers may do.


func test_a_signal_comes_on_the_block_and_the_world_before_the_command_returns() -> void:
	var on_block: Array = listen(goblin.damaged)
	var on_world: Array = listen(StatWorld.damaged)
	goblin.damage(7, {type = "Fire", source = hero})
	goblin.damage(3)
	check_equal(on_block, [[7.0, &"Fire", hero], [3.0, &"", null]])
	check_equal(on_world, [[goblin, 7.0, &"Fire", hero], [goblin, 3.0, &"", null]])


func test_a_handler_can_ask_for_the_whole_event() -> void:
	var events: Array[Dictionary] = []
	goblin.died.connect(func() -> void: events.append(StatWorld.event()))
	goblin.kill(hero)
	check_equal(events, [{kind = &"died", time = StatWorld.now(), entity = goblin, killer = hero}])
	check_equal(StatWorld.event(), {})


func test_event_raised_can_be_connected_by_a_handler_in_the_midst_of_a_command() -> void:
	var kinds: Array[StringName] = []
	var hear: Callable = func(event: Dictionary) -> void: kinds.append(event.kind)
	goblin.damaged.connect(func(..._arguments: Array) -> void: StatWorld.event_raised.connect(hear))
	hero.damage(1)
	goblin.damage(1e6)
	StatWorld.event_raised.disconnect(hear)
	check(&"damaged" in kinds and &"died" in kinds, "it heard %s" % [kinds])


func test_what_time_brings_comes_in_the_physics_frame() -> void:
	var instance: int = goblin.apply("Slow", {duration = 0.1})
	var ends: Array = listen(goblin.status_removed)
	await physics_frames(6)
	check_equal(ends, [[&"Slow", instance, &"expired"]])


func test_connections_made_after_entering_the_tree_hear_the_spawning() -> void:
	var comings: Array = listen(add_block().spawned)
	await physics_frames()
	check_equal(comings.size(), 1)


func test_a_handler_may_give_commands_and_is_never_nested() -> void:
	var order: Array[String] = []
	goblin.damaged.connect(
		func(dealt: float, _type: StringName, source: StatBlock) -> void:
			source.damage(dealt / 2)
			StatWorld.auto_advance = false
			goblin.kit = &"Giant"
			order.append("thorns end")
	)
	hero.damaged.connect(func(..._arguments: Array) -> void: order.append("hero hurt"))
	goblin.damage(10, {source = hero})
	check_equal(order, ["thorns end", "hero hurt"])
	check_equal([hero.vital_value("Health"), goblin.value("Power")], [95.0, 30.0])


func test_a_handlers_refusal_does_not_hide_the_outer_result() -> void:
	goblin.damaged.connect(func(..._arguments: Array) -> void: goblin.activate("Bolt"))
	goblin.damage(1)
	check_equal(StatWorld.last_refusal(), {})


func test_a_handler_may_free_a_node_whose_signals_are_still_due() -> void:
	var deaths: Array = listen(goblin.died)
	hero.activated.connect(func(_ability: StringName, target: StatBlock) -> void: target.get_parent().free())
	hero.set_base("Power", 500)
	hero.activate("Bolt", {target = goblin})
	check_equal([is_instance_valid(goblin), deaths.size(), StatWorld.entity_count()], [false, 0, 1])


func test_a_handler_of_the_world_may_free_the_block_whose_command_is_running() -> void:
	StatWorld.died.connect(func(block: StatBlock) -> void: block.get_parent().free(), CONNECT_ONE_SHOT)
	var hit: Dictionary = goblin.damage(500)
	check_equal([hit.dealt, is_instance_valid(goblin)], [100.0, false])


func test_a_handler_may_load_a_save() -> void:
	hero.save_key = "hero"
	var checkpoint: PackedByteArray = StatWorld.save()
	hero.damaged.connect(func(..._arguments: Array) -> void: StatWorld.load_save(checkpoint))
	var deaths: Array = listen(hero.died)
	hero.damage(500)
	check_equal([hero.vital_value("Health"), deaths.size()], [100.0, 0])


func test_handlers_that_never_end_are_stopped() -> void:
	var again: Callable = func(..._arguments: Array) -> void: goblin.emit("Mood.Calm")
	goblin.emitted.connect(again)
	goblin.emit("Mood.Calm")
	check_error("set each other off without end")
	goblin.emitted.disconnect(again)
	var hits: Array = listen(goblin.damaged)
	goblin.damage(1)
	check_equal(hits.size(), 1)


func test_a_command_without_an_event_is_told_as_a_change() -> void:
	var instance: int = hero.apply("Poison")
	var changes: Array = listen(hero.changed)
	hero.set_cooldown("Bolt", 3)
	StatWorld.set_remaining(instance, 1)
	check_equal(changes.size(), 2)


func test_only_the_recorded_events_are_raised_also_in_a_new_world() -> void:
	var events: Array = listen(StatWorld.event_raised)
	check(StatWorld.set_recorded_events(["died"]))
	goblin.damage(1e6)
	StatWorld.reset()
	goblin.damage(1e6)
	StatWorld.reload(StatRules.from_layers([ARENA]))
	hero.damage(1e6)
	StatWorld.load_save(StatWorld.save())
	hero.damage(1e6)
	check_equal(events.map(_kind), [&"died", &"died", &"died", &"died"])
	StatWorld.set_recorded_events(null)
	goblin.damage(1)
	check_equal(events.slice(4).map(_kind), [&"damaged", &"vital_changed"])


func test_a_failed_formula_is_an_error_also_if_no_event_is_recorded() -> void:
	StatWorld.set_recorded_events([])
	goblin.set_base("Divisor", 0)
	goblin.apply("Faulty")
	StatWorld.advance(1)
	check_error("pulse_failed")


func test_a_failed_formula_is_an_error_unless_it_is_heard() -> void:
	goblin.set_base("Divisor", 0)
	goblin.apply("Faulty")
	StatWorld.advance(1)
	check_error("pulse_failed")
	var failures: Array = listen(goblin.pulse_failed)
	goblin.apply("Faulty")
	StatWorld.advance(1)
	check("Faulty" in failures[0][1].place)


func _kind(arguments: Array) -> StringName:
	return arguments[0].kind
