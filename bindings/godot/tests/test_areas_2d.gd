extends "addon/stage.gd"
## Areas and surfaces. `test_areas_3d.gd` runs the same in 3D.


func test_an_area_holds_while_a_body_is_inside() -> void:
	var cloud: Node = _zone(&"Cloud")
	var orc: StatBlock = character(&"Orc", 100)
	await settle()
	check_equal(orc.value("Speed"), 10)
	await move(orc, 0)
	await physics_frames(70)
	check_equal(orc.value("Speed"), 5)
	check_equal(cloud.blocks(), [orc])
	check(not cloud.is_processing() and not cloud.is_physics_processing(), "an area needs no frames")
	await move(orc, 100)
	check_equal(orc.value("Speed"), 10)
	check_equal(cloud.blocks(), [])


func test_overlapping_areas_each_release_their_own_hold() -> void:
	var mage: StatBlock = character(&"Mage", 500)
	var first: Node = _zone(&"Cloud")
	_zone(&"Cloud").source = mage
	var orc: StatBlock = character(&"Orc")
	await settle()
	check_equal(orc.value("Speed"), 2.5)
	first.free()
	check_equal(orc.value("Speed"), 5)
	check_equal(orc.statuses()[0].source, mage)


func test_an_area_releases_when_it_stops_monitoring_or_leaves_the_tree() -> void:
	var cloud: Node = _zone(&"Cloud")
	var orc: StatBlock = character(&"Orc")
	await settle()
	cloud.monitoring = false
	check_equal(orc.value("Speed"), 10)
	cloud.monitoring = true
	await settle()
	check_equal(orc.value("Speed"), 5)
	remove_child(cloud)
	check_equal(orc.value("Speed"), 10)
	add_child(cloud)
	await settle()
	check_equal(orc.value("Speed"), 5)


func test_a_body_or_its_block_may_be_freed_inside() -> void:
	var zone: Node = _zone(&"Cloud", &"Mud")
	var whole: StatBlock = character(&"Orc")
	var part: StatBlock = character(&"Orc")
	var other: StatBlock = character(&"Orc")
	await settle()
	whole.get_parent().free()
	part.free()
	await settle()
	check_equal(zone.blocks(), [other])
	zone.free()
	check_equal(other.value("Speed"), 10)


func test_a_body_that_dies_of_entering_may_free_itself_and_the_area() -> void:
	var pit: Node = _zone(&"Pit", &"Mud")
	var orc: StatBlock = character(&"Orc")
	orc.died.connect(orc.get_parent().queue_free)
	orc.died.connect(pit.queue_free)
	await settle()
	check_equal(StatWorld.entity_count(), 0)
	check(not is_instance_valid(pit), "the pit is gone")


func test_leaving_one_patch_of_mud_keeps_the_other() -> void:
	_zone(&"", &"Mud", 0)
	_zone(&"", &"Mud", 25)
	var orc: StatBlock = character(&"Orc", 0)
	for x: float in [0, 12, 25]:
		await move(orc, x)
		check_equal(orc.value("Speed"), 5)
	await move(orc, 100)
	check_equal(orc.value("Speed"), 10)


func test_the_newest_surface_counts_unless_another_has_priority() -> void:
	var mud: Node = _zone(&"", &"Mud", 0)
	_zone(&"", &"Ice", 25)
	var orc: StatBlock = character(&"Orc", 0)
	await settle()
	await move(orc, 12)
	check_equal([orc.has_tag("Surface.Ice"), orc.value("Speed")], [true, 10.0])
	await move(orc, 0)
	check_equal([orc.has_tag("Surface.Ice"), orc.value("Speed")], [false, 5.0])
	mud.priority = 1
	await move(orc, 12)
	check_equal([orc.has_tag("Surface.Ice"), orc.value("Speed")], [false, 5.0])


func test_an_area_passes_over_those_whom_it_does_not_affect() -> void:
	_zone(&"Shrine")
	var mage: StatBlock = character(&"Mage")
	var orc: StatBlock = character(&"Orc")
	await settle()
	check_equal([mage.value("Power"), orc.value("Power")], [50.0, 20.0])


func test_only_a_hurtbox_stands_for_its_character_and_gives_no_second_hold() -> void:
	_zone(&"Cloud")
	var orc: StatBlock = character(&"Orc", 100)
	var sensor: Node = place(Area3D.new() if is_3d else Area2D.new(), -100, orc.get_parent())
	await settle()
	check_equal(orc.value("Speed"), 10)
	sensor.free()
	var hurtbox: Node = Area3D.new() if is_3d else Area2D.new()
	hurtbox.add_to_group("stat_hurtbox")
	place(hurtbox, -25, orc.get_parent())
	for x: float in [25, 12, -10]:
		await move(orc, x)
		check_equal(orc.value("Speed"), 5)


func test_a_new_name_takes_effect_on_those_inside() -> void:
	var zone: Node = _zone(&"Cloud", &"Mud")
	var mage: StatBlock = character(&"Mage")
	await settle()
	zone.area = &"Shrine"
	zone.surface = &""
	check_equal([mage.value("Speed"), mage.value("Power")], [10.0, 50.0])


func test_a_load_goes_on_with_a_hold_inside_and_drops_it_outside() -> void:
	_zone(&"Cloud", &"Mud")
	var orc: StatBlock = character(&"Orc", 0, &"orc")
	await settle()
	var holds: Array[Dictionary] = orc.holds()
	var save: PackedByteArray = StatWorld.save()
	StatWorld.load_save(save)
	await physics_frames(10)
	check_equal([orc.value("Speed"), orc.holds()], [2.5, holds])
	await move(orc, 100)
	check_equal(orc.value("Speed"), 10)
	StatWorld.load_save(save)
	await physics_frames(10)
	check_equal(orc.value("Speed"), 10)


func test_a_new_scene_takes_over_the_holds_of_a_save() -> void:
	_zone(&"Cloud")
	character(&"Orc", 0, &"orc")
	await settle()
	var holds: Array[Dictionary] = StatWorld.entities()[0].holds()
	var save: PackedByteArray = StatWorld.save()
	for child: Node in get_children():
		child.free()
	StatWorld.load_save(save)
	_zone(&"Cloud")
	var orc: StatBlock = character(&"Orc", 0, &"orc")
	await physics_frames(10)
	check_equal([orc.value("Speed"), orc.holds()], [5.0, holds])
	await move(orc, 100)
	check_equal(orc.value("Speed"), 10)


func test_a_character_that_spawns_inside_enters_once() -> void:
	_zone(&"Cloud")
	await settle()
	var orc: StatBlock = character(&"Orc")
	var applied: Array[Array] = []
	orc.status_applied.connect(func(...arguments: Array) -> void: applied.append(arguments))
	await physics_frames(10)
	check_equal([applied.size(), orc.value("Speed")], [1, 5.0])


func test_a_block_that_spawns_again_inside_is_held_again() -> void:
	_zone(&"Cloud", &"Mud")
	var orc: StatBlock = character(&"Orc")
	await settle()
	orc.respawn()
	await settle()
	check_equal(orc.value("Speed"), 2.5)


func test_a_wrong_name_is_an_error_with_a_suggestion() -> void:
	_zone(&"Clod")
	character(&"Orc")
	await settle()
	check_error("did you mean `Cloud`")


func _zone(area: StringName, surface: StringName = &"", x: float = 0) -> Node:
	var zone: Node = StatArea3D.new() if is_3d else StatArea2D.new()
	zone.area = area
	zone.surface = surface
	return place(zone, x)
