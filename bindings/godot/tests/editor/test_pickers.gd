@tool
extends "editor_case.gd"


func test_a_kit_is_picked_and_can_be_undone() -> void:
	var block: Node = level.get_node("Goblin/StatBlock")
	var picker: EditorProperty = await _open(block, "kit")
	var tree: Tree = first("Tree", picker)
	check_equal(tree.get_selected().get_text(0), "Goblin")
	item(tree, ["Shaman"]).select(0)
	tree.item_mouse_selected.emit(Vector2.ZERO, MOUSE_BUTTON_LEFT)
	await frames(2)
	check_equal([block.kit, first("Button", picker).text], [&"Shaman", "Shaman"])
	check(not first("PopupPanel", picker).visible, "the list has closed")
	var manager: EditorUndoRedoManager = EditorInterface.get_editor_undo_redo()
	manager.get_history_undo_redo(manager.get_object_history_id(block)).undo()
	check_equal(block.kit, &"Goblin")


func test_only_hinted_variables_of_a_script_get_pickers() -> void:
	await _open(level.get_node("Trap"), "effect")
	var pickers: Array[Node] = parts("picker.gd", EditorInterface.get_inspector())
	var properties: Array = pickers.map(func(picker: Node) -> String: return picker.get_edited_property())
	check_equal(properties, ["effect", "attribute", "tags", "abilities"])


func test_a_search_narrows_the_list_and_enter_takes_the_exact_match() -> void:
	var trap: Node = level.get_node("Trap")
	var picker: EditorProperty = await _open(trap, "attribute")
	_search(picker, "speed")
	check_equal(first("Tree", picker).get_root().get_child_count(), 3)
	_search(picker, "movespeed").text_submitted.emit("")
	check_equal([trap.attribute, typeof(trap.attribute)], ["MoveSpeed", TYPE_STRING])


func test_tags_are_a_tree_with_boxes_and_are_stored_whole() -> void:
	var trap: Node = level.get_node("Trap")
	var picker: EditorProperty = await _open(trap, "tags")
	var tree: Tree = first("Tree", picker)
	check_equal(item(tree, ["Status", "Debuff", "Slow"]).get_cell_mode(0), TreeItem.CELL_MODE_CHECK)
	for tag: String in ["Status.Debuff.Slow", "Body", "State.Dead", "Body"]:
		_search(picker, tag).text_submitted.emit("")
		await frames(2)
	check_equal(trap.tags, [&"Status.Debuff.Slow", &"State.Dead"])
	check_equal(trap.tags.get_typed_builtin(), TYPE_STRING_NAME)
	_search(picker, "")
	check(item(tree, ["Status", "Debuff", "Slow"]).is_checked(0), "the box is ticked")
	check_equal([item(tree, ["Status"]).collapsed, item(tree, ["Body"]).collapsed], [false, true])


func test_a_name_that_is_gone_is_kept_and_marked() -> void:
	var trap: Node = level.get_node("Trap")
	trap.abilities = PackedStringArray(["Dodg"])
	var picker: EditorProperty = await _open(trap, "abilities")
	check("did you mean `Dodge`" in first("Button", picker).tooltip_text, "the button says why")
	check(item(first("Tree", picker), ["Dodg (gone)"]).is_checked(0), "the name can be cleared")
	_search(picker, "Mend").text_submitted.emit("")
	check_equal(trap.abilities, PackedStringArray(["Dodg", "Mend"]))


func _open(node: Node, property: String) -> EditorProperty:
	EditorInterface.edit_node(node)
	await frames(5)
	for picker: EditorProperty in parts("picker.gd", EditorInterface.get_inspector()):
		if picker.get_edited_property() == property:
			first("Button", picker).pressed.emit()
			return picker
	return null


func _search(picker: EditorProperty, text: String) -> LineEdit:
	var field: LineEdit = first("LineEdit", picker)
	field.text = text
	field.text_changed.emit(text)
	return field
