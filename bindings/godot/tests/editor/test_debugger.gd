@tool
extends "editor_case.gd"

const RUN_ARGUMENTS: String = "editor/run/main_run_args"


func after_each() -> void:
	EditorInterface.stop_playing_scene()
	ProjectSettings.set_setting(RUN_ARGUMENTS, "")
	ProjectSettings.save()
	await super()


func test_the_tab_shows_a_running_game_and_explains_its_numbers() -> void:
	ProjectSettings.set_setting(RUN_ARGUMENTS, "--headless --max-fps 20")
	await ProjectSettings.settings_changed
	await frames(2)
	EditorInterface.play_custom_scene(LEVEL)
	var tab: Control = parts("debugger_tab.gd")[0]
	var entities: Tree = parts("row_tree.gd", tab)[0]
	var details: Tree = parts("row_tree.gd", tab)[1]
	await until(func() -> bool: return _reveal(tab) and item(entities, ["Goblin"]) != null)
	check_equal(item(entities, ["Hero"]).get_text(1), "Cleric")

	item(entities, ["Goblin"]).select(0)
	await until(func() -> bool: return item(details, ["Hits", "Last hit"]) != null)
	check_equal(item(details, ["Attributes", "MoveSpeed"]).get_text(1), "0.5")
	check_equal(item(details, ["Vitals", "Health"]).get_text(1), "25 / 40")
	var expected: Dictionary[Array, String] = {
		["Attributes", "MoveSpeed"]: "from Hero",
		["Vitals", "Health"]: "MaxHealth = 40",
		["Effects", "Slow"]: "source: Hero",
		["Abilities", "Strike"]: "charges: 1",
		["Hits", "Last hit"]: "Fire",
	}
	for path: Array in expected:
		item(details, [path[0], path[1]]).select(0)
		var explanation: String = first("RichTextLabel", tab).text
		check(expected[path] in explanation, explanation)

	first("LineEdit", tab).text = "cleric"
	await until(func() -> bool: return item(entities, ["Goblin"]) == null)
	check_equal(entities.get_root().get_child_count(), 1)


# Opens each tab and panel that the control is in, as a user's clicks do.
func _reveal(control: Control) -> bool:
	var node: Node = control
	while node is Control:
		if node.get_parent() is TabContainer:
			node.show()
		node = node.get_parent()
	return control.is_visible_in_tree()
