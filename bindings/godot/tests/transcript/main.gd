extends SceneTree
## Plays the transcript. After `--` come the paths of its rules, the generated calls and the output.


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var calls: GDScript = load(arguments[1])
	var stage: RefCounted = calls.new(StatRules.from_layers([arguments[0]]))
	stage.play()
	FileAccess.open(arguments[2], FileAccess.WRITE).store_string(stage.printed + "\n")
	print("transcript complete")
	quit()
