extends SceneTree
## The second process of test_multiplayer.gd. After `--` comes the server's port on loopback.

const ErrorLog: GDScript = preload("../runner/error_log.gd")
const Match: GDScript = preload("match.gd")
const Player: GDScript = preload("player.gd")

var _error_log: ErrorLog = ErrorLog.new()


func _initialize() -> void:
	OS.add_logger(_error_log)
	StatWorld.reset(StatRules.from_layers([Match.ARENA]))
	var scene: Match = Match.new()
	scene.player = Player.new(scene)
	scene.add_child(scene.player)
	root.add_child(scene)
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip("127.0.0.1")
	peer.create_client("127.0.0.1", int(OS.get_cmdline_user_args()[0]))
	get_multiplayer().multiplayer_peer = peer
	get_multiplayer().connection_failed.connect(quit.bind(1))
	create_timer(5 * Match.PATIENCE).timeout.connect(quit.bind(1))
	await get_multiplayer().server_disconnected
	await scene.until(func() -> bool: return not StatWorld.is_client())
	var is_alone: bool = not scene.hero.is_spawned() and scene.hero.respawn()
	OS.remove_logger(_error_log)
	quit(0 if is_alone and _error_log.take_all().is_empty() else 1)
