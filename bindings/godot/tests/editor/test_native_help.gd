@tool
extends TestCase
## The native classes in the editor.


# Godot leaves out the help of extensions while it has no cache of its own, so this needs an earlier start.
func test_the_help_describes_methods_options_and_signals() -> void:
	var scripts: ScriptEditor = EditorInterface.get_script_editor()
	scripts.goto_help("class_name:StatBlock")
	# Godot 4.6 lays a help page out on a worker thread, which can crash the editor while other controls change.
	for label: RichTextLabel in scripts.find_children("*", "RichTextLabel", true, false):
		label.threaded = false
	var page: String = ""
	var end: int = Time.get_ticks_msec() + 60_000
	while not "Applies an effect." in page and Time.get_ticks_msec() < end:
		await frames(10)
		page = ""
		for label: RichTextLabel in scripts.find_children("*", "RichTextLabel", true, false):
			page += label.get_parsed_text()
	for text: String in [
		"Applies an effect.", "How many stacks it brings", "The entity died.", "outlives its node"
	]:
		check(text in page, "the help lacks: " + text)


func test_a_block_does_not_spawn_in_the_editor() -> void:
	var block := StatBlock.new()
	add_child(block)
	check(not block.is_spawned())
