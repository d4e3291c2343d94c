@tool
extends Tree
## Two columns of names and values that change in place, so that selection and scrolling stay.

var _items: Dictionary[Variant, TreeItem] = {}
var _sections: Dictionary[String, TreeItem] = {}


func _init() -> void:
	columns = 2
	set_column_expand_ratio(0, 3)
	set_column_expand_ratio(1, 2)
	hide_root = true
	select_mode = SELECT_ROW
	auto_translate_mode = AUTO_TRANSLATE_MODE_DISABLED
	_sections[""] = create_item()


## Shows these rows, each with a lasting `key`, a `name`, a `value` and perhaps a `section`.
func show_rows(rows: Array) -> void:
	var unused: Dictionary[Variant, TreeItem] = _items
	_items = {}
	for row: Dictionary in rows:
		var item: TreeItem = unused.get(row.key)
		if item == null:
			item = _section(row.get("section", "")).create_child()
		unused.erase(row.key)
		_items[row.key] = item
		item.set_text(0, row.name)
		item.set_text(1, row.value)
		item.set_metadata(0, row)
	for item: TreeItem in unused.values():
		item.free()
	for section: TreeItem in _sections.values():
		section.visible = section == get_root() or section.get_child_count() > 0


## Gives the row that the user has selected, or an empty dictionary.
func selected_row() -> Dictionary:
	var item: TreeItem = get_selected()
	return item.get_metadata(0) if item != null else {}


func _section(title: String) -> TreeItem:
	if title not in _sections:
		var item: TreeItem = create_item()
		item.set_text(0, title)
		item.set_custom_color(0, EditorInterface.get_editor_theme().get_color(&"accent_color", &"Editor"))
		for column: int in columns:
			item.set_selectable(column, false)
		_sections[title] = item
	return _sections[title]
