extends SceneTree
## A game whose rules, in the folder after `--`, are broken at its start and mended while it runs.

const Files := preload("files.gd")
const Settings := preload("res://addons/statblock/settings.gd")


func _initialize() -> void:
	var folder: String = OS.get_cmdline_user_args()[0]
	ProjectSettings.set_setting(Settings.LAYERS, PackedStringArray(["adventure", folder]))
	var goblin: StatBlock = StatBlock.new()
	goblin.kit = &"Goblin"
	root.add_child(goblin)
	create_timer(2).timeout.connect(quit)
	await create_timer(0.1).timeout
	Files.write(folder + "/limp.toml", "")
	await create_timer(1).timeout
	print("the goblin has ", goblin.vital_value("Health"))
