extends "addon/stage.gd"


func test_a_lasting_cue_is_shown_on_its_character_until_it_stops() -> void:
	var player: StatCuePlayer = _player(&"Frost", self)
	var mage: StatBlock = character(&"Mage")
	var orc: StatBlock = character(&"Orc")
	var calls: Array[Array] = []
	player.shown.connect(func(...arguments: Array) -> void: calls.append(arguments))
	await frames(2)
	orc.apply("Slow", {source = mage, magnitude = 0.25})
	orc.apply("Slow")
	await frames(2)
	check_equal(_shown().size(), 1)
	check_equal(_shown()[0].get_parent(), orc.get_parent())
	check_equal(calls, [[_shown()[0], orc, mage, 0.25]])
	await physics_frames(65)
	check_equal(_shown(), [])


func test_a_player_inside_a_character_plays_only_that_one() -> void:
	var mage: StatBlock = character(&"Mage")
	_player(&"Frost", mage.get_parent())
	character(&"Orc").apply("Slow")
	await frames(2)
	check_equal(_shown(), [])
	mage.apply("Slow")
	await frames(2)
	check_equal(_shown().size(), 1)


func test_a_player_shows_what_is_already_on_and_takes_it_away_when_freed() -> void:
	character(&"Orc").apply("Slow")
	var player: StatCuePlayer = _player(&"Frost", self)
	await frames(2)
	check_equal(_shown().size(), 1)
	player.free()
	await frames(2)
	check_equal(_shown(), [])


func test_a_despawn_ends_a_lasting_cue() -> void:
	_player(&"Frost", self)
	var orc: StatBlock = character(&"Orc")
	orc.apply("Slow")
	await frames(2)
	check_equal(_shown().size(), 1)
	orc.despawn()
	await frames(3)
	check_equal(_shown(), [])


func test_a_one_off_outlives_its_character_and_then_goes() -> void:
	_player(&"Flash", self).one_off_seconds = 0.5
	var mage: StatBlock = character(&"Mage", 70)
	mage.activate("Bolt")
	mage.get_parent().queue_free()
	await frames(25)
	check_equal(_shown()[0].global_position, Vector2(70, 0))
	await frames(10)
	check_equal(_shown(), [])


func test_a_one_off_that_can_finish_stays_until_then() -> void:
	_player(&"Flash", self, AudioStreamPlayer.new()).one_off_seconds = 0.1
	character(&"Mage").activate("Bolt")
	await frames(20)
	_shown()[0].finished.emit()
	await frames(2)
	check_equal(_shown(), [])


func test_a_wrong_cue_is_an_error_with_a_suggestion() -> void:
	_player(&"Frots", self)
	check_error("did you mean `Frost`")


func _player(cue: StringName, parent: Node, root: Node = Node2D.new()) -> StatCuePlayer:
	var player: StatCuePlayer = StatCuePlayer.new()
	player.cue = cue
	player.scene = PackedScene.new()
	root.add_to_group("shown", true)
	player.scene.pack(root)
	root.free()
	parent.add_child(player)
	return player


func _shown() -> Array[Node]:
	return get_tree().get_nodes_in_group("shown")
