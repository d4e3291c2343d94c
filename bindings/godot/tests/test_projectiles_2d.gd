extends "addon/stage.gd"
## Projectiles. `test_projectiles_3d.gd` runs the same in 3D.


func test_a_bolt_passes_its_user_and_hits_the_first_character() -> void:
	var mage: StatBlock = character(&"Mage")
	var near: StatBlock = character(&"Orc", 100)
	var far: StatBlock = character(&"Orc", 200)
	var bolt: Node = _launch(mage)
	var hits: Array[StatBlock] = []
	bolt.hit.connect(hits.append)
	await physics_frames(40)
	check_equal(_health([mage, near, far]), [100.0, 80.0, 100.0])
	check_equal(hits, [near])
	check(not is_instance_valid(bolt), "the bolt is gone")


func test_a_bolt_that_touches_two_at_once_hits_one() -> void:
	var first: StatBlock = character(&"Orc", 100)
	var second: StatBlock = character(&"Orc", 100)
	_launch(character(&"Mage"))
	await physics_frames(40)
	check_equal(first.vital_value("Health") + second.vital_value("Health"), 180)


func test_a_bolt_keeps_the_values_of_a_user_who_is_gone() -> void:
	var mage: StatBlock = character(&"Mage")
	var orc: StatBlock = character(&"Orc", 100)
	mage.apply("Might")
	_launch(mage)
	mage.get_parent().free()
	await physics_frames(40)
	check_equal(_health([orc]), [50.0])


func test_a_piercing_bolt_counts_neither_friends_nor_the_dead() -> void:
	var row: Array[StatBlock] = [character(&"Mage", 50)]
	for x: float in [100, 150, 200, 250]:
		row.append(character(&"Orc", x))
	row[1].kill()
	var bolt: Node = _launch(character(&"Mage"))
	bolt.pierce = 1
	bolt.ignored_tags.append(&"Team.Blue")
	await physics_frames(40)
	check_equal(_health([row[0], row[2], row[3], row[4]]), [100.0, 80.0, 80.0, 100.0])


func test_a_wall_stops_a_bolt_and_an_area_does_not() -> void:
	place(Area3D.new() if is_3d else Area2D.new(), 50)
	var before: StatBlock = character(&"Orc", 100)
	place(StaticBody3D.new() if is_3d else StaticBody2D.new(), 150)
	var behind: StatBlock = character(&"Orc", 200)
	_launch(character(&"Mage")).pierce = 5
	await physics_frames(40)
	check_equal(_health([before, behind]), [80.0, 100.0])


func test_a_miss_ends_with_its_lifetime_and_faces_its_way() -> void:
	var bolt: Node = _launch(character(&"Mage"))
	var ahead: Variant = -bolt.global_basis.z if is_3d else bolt.global_transform.x
	check_near(ahead.x, 1, 1e-5)
	await bolt.ended
	check_near(bolt.position.x, 600, 11)
	await frames(2)
	check(not is_instance_valid(bolt), "the bolt frees itself")


func test_a_refused_activation_frees_the_bolt() -> void:
	var mage: StatBlock = character(&"Mage")
	mage.activate("Bolt")
	check(_launch(mage).is_queued_for_deletion(), "the ability is on cooldown")


func _launch(user: StatBlock) -> Node:
	var bolt: Node = place(StatProjectile3D.new() if is_3d else StatProjectile2D.new())
	bolt.speed = 600
	bolt.lifetime = 1
	bolt.launch(user.activate("Bolt"), Vector3(3, 0, 0) if is_3d else Vector2(3, 0))
	return bolt


func _health(blocks: Array) -> Array:
	return blocks.map(func(block: StatBlock) -> float: return block.vital_value("Health"))
