extends TestCase
## Saving a file of the rules under a running game.

const Files := preload("addon/files.gd")
const Live := preload("res://addons/statblock/live/live.gd")
const Settings := preload("res://addons/statblock/settings.gd")

const FOLDER: String = "user://live_rules"

var _goblin: StatBlock


func before_each() -> void:
	_write_slow("0.5")
	ProjectSettings.set_setting(Settings.LAYERS, PackedStringArray(["adventure", FOLDER]))
	StatWorld.reset(StatRules.from_project())
	add_child(Live.new())
	_goblin = StatBlock.new()
	_goblin.kit = &"Goblin"
	add_child(_goblin)
	_goblin.apply("Limp")


func after_each() -> void:
	_goblin.free()
	ProjectSettings.set_setting(Settings.LAYERS, null)
	Files.remove_folder(FOLDER)
	StatWorld.reset(StatRules.from_project())


func test_saves_within_one_second_each_reach_the_running_game() -> void:
	for factor: float in [0.4, 0.3]:
		_write_slow(str(factor))
		await frames(40)
		check_equal(_goblin.value("MoveSpeed"), factor)


func test_a_new_table_in_a_subfolder_loads_while_the_game_is_paused() -> void:
	get_tree().paused = true
	Files.write(FOLDER + "/tables/kits.csv", "Kit,Max Health\nGoblin,70\n")
	await frames(40)
	get_tree().paused = false
	check_equal(_goblin.vital_max("Health"), 70)


func test_a_broken_save_names_its_line_and_keeps_the_old_rules() -> void:
	_write_slow('"Powr"')
	await frames(80)
	check_error("limp.toml:2:")
	check_equal(_goblin.value("MoveSpeed"), 0.5)
	_write_slow("0.25")
	await frames(40)
	check_equal(_goblin.value("MoveSpeed"), 0.25)


func test_a_game_that_starts_with_broken_rules_recovers_with_a_save() -> void:
	_write_slow('"Powr"')
	var output: Array[String] = []
	var project: String = ProjectSettings.globalize_path("res://")
	var script: String = "res://tests/addon/broken_start.gd"
	var arguments: PackedStringArray = ["--headless", "--fixed-fps", "60", "--path", project, "-s", script]
	OS.execute(OS.get_executable_path(), arguments + PackedStringArray(["--", FOLDER]), output, true)
	check("limp.toml:2:" in output[0] and "the goblin has 40" in output[0], output[0])


func test_a_file_that_is_empty_for_a_moment_loses_no_effect() -> void:
	Files.write(FOLDER + "/limp.toml", "")
	await frames(14)
	_write_slow("0.25")
	await frames(40)
	check_equal(_goblin.value("MoveSpeed"), 0.25)


func test_a_game_that_has_chosen_other_rules_keeps_them() -> void:
	StatWorld.reload(StatRules.from_layers(["adventure"]))
	_write_slow("0.25")
	await frames(40)
	check(not StatWorld.rules().has("effect", "Limp"), "the project's rules stay out")


func _write_slow(factor: String) -> void:
	var modifier: String = '{ attribute = "MoveSpeed", multiply = %s }' % factor
	Files.write(FOLDER + "/limp.toml", "[effects.Limp]\nmodifiers = [%s]\n" % modifier)
