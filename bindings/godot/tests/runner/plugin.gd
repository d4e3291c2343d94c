@tool
extends EditorPlugin
## Acts on what follows `--` on the editor's command line: the tests to run, or `enable`, which ticks
## the add-on in the project's settings as a user does.


func _ready() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	if arguments.is_empty():
		return
	await _wait_for_files()
	if arguments[0] == "enable":
		await _enable_addon()
		return
	var runner: GDScript = load("res://tests/runner/runner.gd")
	var node: Node = runner.new()
	add_child(node)


func _enable_addon() -> void:
	EditorInterface.set_plugin_enabled("statblock", true)
	await _wait_for_files()
	ProjectSettings.save()
	print("the add-on is enabled")
	get_tree().quit()


func _wait_for_files() -> void:
	# One scan may start another, a few frames later.
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	var quiet_frames: int = 0
	while quiet_frames < 10:
		await get_tree().process_frame
		quiet_frames = 0 if files.is_scanning() else quiet_frames + 1
