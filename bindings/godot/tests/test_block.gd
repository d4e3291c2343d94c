extends "arena_case.gd"
## A block's life, its commands and reads, and the world's clock.


func test_a_goblin_is_slowed_for_two_seconds_and_freed_when_it_dies() -> void:
	hero.free()
	StatWorld.reset(StatRules.from_layers(["adventure"]))
	var body: CharacterBody2D = load("res://tests/fixtures/native/goblin.tscn").instantiate()
	add_child(body)
	await physics_frames(119)
	check_equal(body.velocity, Vector2(50, 0))
	await physics_frames(2)
	check_equal(body.velocity, Vector2(100, 0))
	StatBlock.of(body).damage(1000)
	await frames(2)
	check(not is_instance_valid(body))


func test_time_stands_still_while_the_tree_is_paused() -> void:
	goblin.apply("Slow")
	get_tree().paused = true
	await physics_frames(30)
	check_equal(goblin.remaining("Slow"), 2)
	get_tree().paused = false
	await physics_frames(30)
	check_near(goblin.remaining("Slow"), 1.5)


func test_time_follows_the_engines_time_scale() -> void:
	await physics_frames()
	Engine.time_scale = 0.5
	await physics_frames()
	goblin.apply("Slow")
	await physics_frames(60)
	Engine.time_scale = 1.0
	check_near(goblin.remaining("Slow"), 1.5)


func test_a_game_of_turns_moves_time_itself() -> void:
	StatWorld.auto_advance = false
	goblin.apply("Poison")
	await physics_frames(70)
	check_equal(goblin.vital_value("Health"), 100)
	StatWorld.advance(2)
	check_equal(goblin.vital("Health"), {value = 90.0, max = 100.0, fraction = 0.9})


func test_a_block_is_never_processed() -> void:
	goblin.apply("Poison")
	await physics_frames()
	check(not (goblin.is_processing() or goblin.is_physics_processing()))
	check(not (goblin.is_processing_internal() or goblin.is_physics_processing_internal()))


func test_an_entity_lasts_through_reparenting_and_ends_with_its_node() -> void:
	goblin.apply("Bond", {source = hero})
	hero.damage(30)
	hero.reparent(self)
	check_equal([hero.vital_value("Health"), goblin.value("Power")], [70.0, 15.0])
	hero.free()
	check_equal([StatWorld.entity_count(), goblin.value("Power")], [1, 10.0])
	check_equal(StatWorld.entities(), [goblin])


func test_a_block_can_be_used_before_it_enters_the_tree() -> void:
	var giant := StatBlock.new()
	giant.kit = &"Giant"
	giant.damage(10)
	add_child(giant)
	check_equal([giant.value("Power"), giant.vital_value("Health")], [30.0, 90.0])
	check_equal(StatWorld.block(giant.handle()), giant)


func test_a_script_may_extend_a_block_and_have_its_own_enter_tree() -> void:
	var script := GDScript.new()
	script.source_code = "extends StatBlock\nfunc _enter_tree() -> void:\n\tset_meta('entered', true)\n"
	script.reload()
	var block: StatBlock = script.new()
	add_child(block)
	check(block.is_spawned() and block.has_meta("entered"))


func test_a_pooled_block_despawns_and_starts_afresh() -> void:
	var comings: Array = listen(goblin.spawned)
	var goings: Array = listen(goblin.despawned)
	goblin.damage(30)
	check(goblin.despawn())
	check(not goblin.is_spawned() and not goblin.fill("Health"))
	check_equal(StatWorld.last_refusal().kind, &"stale")
	check(goblin.respawn())
	check_equal([goblin.vital_value("Health"), comings.size(), goings.size()], [100.0, 2, 1])


func test_the_kit_property_swaps_and_shows_the_kit() -> void:
	goblin.kit = &"Giant"
	check_equal(goblin.value("Power"), 30)
	goblin.set_kit("Hero")
	check_equal(goblin.kit, &"Hero")


func test_a_character_stands_for_its_block() -> void:
	hero.activate("Bolt", {target = goblin.get_parent()})
	check_equal(goblin.vital_fraction("Health"), 0.9)
	check_equal([StatBlock.of(goblin), StatBlock.of(self), StatBlock.of(null)], [goblin, null, null])


func test_a_refusal_is_no_error_and_says_why() -> void:
	check(hero.activate("Bolt", {target = goblin}) != null)
	check_equal(StatWorld.last_refusal(), {})
	check(hero.activate("Bolt", {target = goblin}) == null)
	check_equal([StatWorld.last_refusal().kind, StatWorld.last_refusal().wait], [&"cooldown", 30.0])


func test_try_activate_says_whether_the_ability_was_used() -> void:
	var uses: Array = listen(hero.activated)
	check(hero.try_activate("Bolt", goblin.get_parent()))
	check_equal([goblin.vital_fraction("Health"), hero.vital_fraction("Health")], [0.9, 1.0])
	check(not hero.try_activate("Bolt", goblin))
	check_equal(StatWorld.last_refusal().kind, &"cooldown")
	check(hero.try_activate("Arrow"))
	check_equal(uses.map(func(use: Array) -> StringName: return use[0]), [&"Bolt", &"Arrow"])


func test_a_freed_target_does_not_turn_an_attack_on_its_user() -> void:
	var options: Dictionary = {target = goblin}
	goblin.free()
	check(hero.activate("Bolt", options) == null)
	check(not hero.try_activate("Bolt", options.target))
	check_equal([hero.vital_value("Health"), hero.vital_value("Mana")], [100.0, 50.0])


func test_an_activation_outlives_its_user_and_a_reload() -> void:
	hero.set_base("Power", 25)
	var arrow: StatActivation = hero.activate("Arrow")
	check_equal([arrow.ability(), arrow.user()], [&"Arrow", hero])
	hero.free()
	StatWorld.reload(StatRules.from_files([ARENA, {"mod.toml": "abilities.Aaa.cooldown = 1"}]))
	check(arrow.report_hit(goblin))
	check_equal(goblin.vital_value("Health"), 75)
	check(arrow.user() == null)


func test_a_custom_hold_can_be_read_back_and_given_to_another() -> void:
	var ring: Dictionary = {label = "Ring", modifiers = [{attribute = "Power", operation = "add", value = 3}]}
	ring.effects = [{effect = "Slow"}]
	var hold: int = hero.hold_custom(ring)
	goblin.hold_custom(StatWorld.custom_hold(hold))
	check(StatWorld.release(hold) and not StatWorld.release(hold))
	check_equal([hero.value("Power"), goblin.value("Power"), goblin.value("Speed")], [10.0, 13.0, 0.5])
	check("Ring" in goblin.explain("Power").text)
	check(goblin.explain("Power").contributions[0].has("held_by"))


func test_a_hit_has_its_steps_as_text() -> void:
	StatWorld.set_history_length(1)
	goblin.damage(7, {type = "Fire"})
	check(goblin.last_hit_text().begins_with("damage = 7\n"))


func test_another_thread_may_make_and_free_a_block_but_not_use_the_world() -> void:
	var level: Node = _on_another_thread(load("res://tests/fixtures/native/level.tscn").instantiate)
	add_child(level)
	check_equal(StatBlock.of(level).kit, &"Hero")
	check_equal(_on_another_thread(goblin.value.bind("Power")), 0)
	check_error("StatBlock.value: the world can only be used from the main thread")
	var body: Node = goblin.get_parent()
	remove_child(body)
	_on_another_thread(func() -> void: body.free())
	check_equal(StatWorld.entity_count(), 2)


func _on_another_thread(work: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(work)
	return thread.wait_to_finish()
