extends "arena_case.gd"
## Controls and a surface in a second process, which is this one's client on loopback.

const Match := preload("multiplayer/match.gd")


func test_controls_and_surfaces_predict_and_follow_the_server() -> void:
	var scene: Match = Match.new()
	get_tree().root.add_child(scene)
	var server: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	server.create_server(0)
	multiplayer.multiplayer_peer = server
	var joinings: Array = listen(scene.network.peer_joined)
	var arguments: PackedStringArray = ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	arguments.append_array(["--fixed-fps", "60", "--script", "res://tests/addon/client.gd"])
	arguments.append_array(["--", str(server.host.get_local_port())])
	var client: int = OS.create_process(OS.get_executable_path(), arguments)
	await scene.until(func() -> bool: return not joinings.is_empty())
	scene.hero.owner_peer = joinings[0][0]

	check_equal(await scene.ask("press"), [40.0, true])
	await scene.until(func() -> bool: return scene.hero.vital_value("Mana") == 40)
	scene.hero.drain("Mana", 25)
	check_equal(await scene.ask("see_drained_mana"), true)
	check_equal(await scene.ask("walk_into_mud"), 0.5)

	server.disconnect_peer(joinings[0][0])
	await scene.until(func() -> bool: return not OS.is_process_running(client))
	check_equal(OS.get_process_exit_code(client), 0)
	scene.free()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
