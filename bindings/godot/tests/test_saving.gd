extends "arena_case.gd"
## Keys, scene changes and saves.

const LEVEL: String = "res://tests/fixtures/native/level.tscn"


func test_a_key_carries_an_entity_across_a_scene_change() -> void:
	get_tree().change_scene_to_file(LEVEL)
	await get_tree().scene_changed
	var first: StatBlock = StatBlock.of(get_tree().current_scene)
	first.damage(30)
	first.apply("Slow")
	get_tree().reload_current_scene()
	await get_tree().scene_changed
	var second: StatBlock = StatBlock.of(get_tree().current_scene)
	check(not is_instance_valid(first))
	check_equal([second.vital_value("Health"), second.value("Speed")], [70.0, 0.5])
	get_tree().unload_current_scene()
	check_equal(StatWorld.unclaimed_keys(), PackedStringArray(["hero"]))
	check(StatWorld.forget("hero") and not StatWorld.forget("hero"))
	check_equal(StatWorld.entity_count(), 2)


func test_a_key_passes_from_a_node_that_is_queued_for_deletion() -> void:
	hero.save_key = "hero"
	hero.damage(30)
	hero.get_parent().queue_free()
	var next: StatBlock = add_block("Hero", "hero")
	await frames(2)
	check_equal(next.vital_value("Health"), 70)


func test_a_key_that_is_in_use_is_an_error() -> void:
	hero.save_key = "hero"
	hero.damage(30)
	var twin: StatBlock = add_block("Hero", "hero")
	check_error("the save_key `hero` is in use by %s" % hero.get_path())
	check_equal([hero.vital_value("Health"), twin.vital_value("Health")], [70.0, 100.0])
	twin.free()
	check_equal(StatWorld.entity_count(), 2)


func test_a_key_that_is_set_late_takes_its_entity_over() -> void:
	hero.save_key = "hero"
	hero.damage(30)
	hero.free()
	goblin.save_key = "hero"
	check_equal([goblin.vital_value("Health"), goblin.kit, StatWorld.entity_count()], [70.0, &"Hero", 1])


func test_a_load_restores_the_blocks_with_keys_and_starts_the_others_afresh() -> void:
	hero.save_key = "hero"
	var wolf: StatBlock = add_block("Giant", "wolf")
	wolf.apply("Bond", {source = hero})
	hero.damage(30)
	goblin.damage(30)
	var arrow: PackedByteArray = hero.activate("Arrow").to_bytes()
	var saved: PackedByteArray = StatWorld.save()
	hero.kill()
	wolf.free()
	var loads: Array = listen(StatWorld.loaded)
	check(StatWorld.load_save(saved))
	check_equal([hero.vital_value("Health"), goblin.vital_value("Health"), loads.size()], [70.0, 100.0, 1])
	check_equal(add_block("Giant", "wolf").value("Power"), 35)
	check_equal([StatWorld.entity_count(), StatWorld.load_activation(arrow).user()], [3, hero])


func test_a_save_of_version_1_from_another_process_opens() -> void:
	check(StatWorld.load_save(FileAccess.get_file_as_bytes("res://tests/fixtures/native/v1/game.save")))
	check_equal(StatWorld.unclaimed_keys(), PackedStringArray(["hero", "wölf"]))
	var saved_hero: StatBlock = add_block("Hero", "hero")
	var wolf: StatBlock = add_block("Giant", "wölf")
	check_equal([saved_hero.vital_value("Health"), saved_hero.remaining("Slow")], [70.0, 1.5])
	check_equal([wolf.value("Power"), wolf.instances()[0].source], [35.0, saved_hero])


func test_a_save_that_is_cut_short_or_foreign_changes_nothing() -> void:
	hero.save_key = "hero"
	var saved: PackedByteArray = StatWorld.save()
	hero.damage(30)
	for length: int in saved.size():
		check(not StatWorld.load_save(saved.slice(0, length)))
		check_error("StatWorld.load_save: ")
	saved[8] = 2
	StatWorld.load_save(saved)
	check_error("the save has version 2")
	check_equal(hero.vital_value("Health"), 70)


func test_a_damaged_key_is_noticed() -> void:
	hero.save_key = "hero"
	var saved: PackedByteArray = StatWorld.save()
	for index: int in saved.size():
		var damaged: PackedByteArray = saved.duplicate()
		damaged[index] ^= 1
		check(not StatWorld.load_save(damaged), "byte %d" % index)
		check_error("StatWorld.load_save: ")


func test_one_entity_travels_by_itself() -> void:
	hero.damage(30)
	check(goblin.import_entity(hero.export_entity()))
	check_equal([goblin.vital_value("Health"), goblin.kit, StatWorld.entity_count()], [70.0, &"Hero", 2])
