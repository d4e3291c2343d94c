extends "arena_case.gd"
## This process is the server, and starts a second one as its client, on loopback.

const Match: GDScript = preload("multiplayer/match.gd")

var _match: Match
var _client: int = -1


func after_each() -> void:
	if _client > 0 and OS.is_process_running(_client):
		OS.kill(_client)
	_match.free()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	super()


func test_a_client_predicts_its_own_entity_and_can_act_for_no_other() -> void:
	var peer: int = await _start()
	_match.network.set_view(peer, _match.spy, "hidden")
	_match.hero.owner_peer = peer
	_match.hero.set_base("Gold", 7)
	_match.goblin.set_base("Gold", 9)
	check_equal(await _match.ask("look"), [true, [7.0, 0.0], false, false])
	await _check_requests(peer)

	var refused: Array = [
		&"not_authority", &"not_authority", &"not_authority", &"not_authority", &"not_authority"
	]
	check_equal(await _match.ask("overstep"), refused)
	check_equal([_match.hero.vital_value("Health"), _match.goblin.vital_value("Mana")], [100.0, 50.0])

	check_equal(await _match.ask("rejoin"), true)
	await _check_changes(peer)
	await _match.ask("watch_goblin")
	_match.goblin.died.connect(_match.goblin.queue_free)
	_match.goblin.kill()
	check_equal(await _match.ask("see_goblins_end"), ["died", "despawned"])
	_match.hero.owner_peer = 0
	check_equal(await _match.ask("lose_the_hero"), &"not_authority")

	var leavings: Array = listen(_match.network.peer_left)
	multiplayer.multiplayer_peer.disconnect_peer(peer)
	await _match.until(func() -> bool: return not (OS.is_process_running(_client) or leavings.is_empty()))
	check_equal([leavings, OS.get_process_exit_code(_client)], [[[peer, &"left"]], 0])


# Gives the client's id once it has joined.
func _start() -> int:
	_match = Match.new()
	get_tree().root.add_child(_match)
	var server := ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	server.create_server(0)
	multiplayer.multiplayer_peer = server
	var joinings: Array = listen(_match.network.peer_joined)
	var arguments: PackedStringArray = ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	arguments += PackedStringArray(
		["--fixed-fps", "60", "--script", "res://tests/multiplayer/client.gd", "--"]
	)
	arguments.append(str(server.host.get_local_port()))
	_client = OS.create_process(OS.get_executable_path(), arguments)
	check(await _match.until(func() -> bool: return not joinings.is_empty()), "no client has joined")
	return joinings[0][0]


func _check_requests(peer: int) -> void:
	var grants: Array = listen(_match.network.request_granted)
	_match.network.request_check = func(request: Dictionary) -> Variant:
		var is_hurt: bool = request.targets.any(
			func(it: StatBlock) -> bool: return it.vital_value("Health") < 100
		)
		return "out of range" if is_hurt else true
	check_equal(await _match.ask("shoot"), [[40.0, 100.0], ["confirmed"], [[10.0, &"Fire", &"Hero"]], 90.0])
	check_equal(await _match.ask("snipe"), [35.0, [&"target", "out of range"], 40.0])
	check_equal(await _match.ask("loose_arrow"), [false, ["confirmed"]])
	var request: Dictionary = grants[1][0]
	check_equal([request.peer, request.user, request.origin], [peer, _match.hero, Vector3(3, 4, 0)])
	grants[1][1].report_hit(_match.goblin)
	check_equal([_match.goblin.vital_value("Health"), _match.hero.vital_value("Mana")], [80.0, 40.0])
	check_equal(await _match.ask("channel_and_cancel"), [true, null])
	check(await _match.until(func() -> bool: return _match.hero.running("Channel") == null))
	check_equal(await _match.ask("step_in_mud"), 0.5)


func _check_changes(peer: int) -> void:
	var wolf: StatBlock = _match.add_block("Wolf", &"Giant")
	_match.network.set_view(peer, _match.spy, "public")
	get_tree().paused = true
	check_equal(await _match.ask("meet_latecomer"), 30)
	get_tree().paused = false
	wolf.free()
	StatWorld.reload(StatRules.from_files([ARENA, {"mod.toml": "attributes.Aim = 2"}]))
	check_equal(await _match.ask("see_changes"), true)
	_match.hero.save_key = "hero"
	StatWorld.load_save(StatWorld.save())
	check_equal(await _match.ask("see_loaded_game"), true)
