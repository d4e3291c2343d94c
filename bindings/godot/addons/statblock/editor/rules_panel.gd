@tool
extends VBoxContainer
## The bottom panel that lists the mistakes of the rules, and the open scene's names that are gone.
##
## Text goes in through `add_text` alone, so that brackets in the rules are never read as BBCode.

const Settings := preload("../settings.gd")

const FOLDER: String = "res://rules"
const FIRST_FILE: String = "res://rules/game.toml"
const FIRST_TEXT: String = "# Your rules. They add to the layers before this folder, and change them.\n"

var _rules: StatRules
var _summary: Label = Label.new()
var _create: Button = Button.new()
var _report: RichTextLabel = RichTextLabel.new()


func _init() -> void:
	name = "Rules"
	custom_minimum_size.y = 160 * EditorInterface.get_editor_scale()
	var bar: HBoxContainer = HBoxContainer.new()
	add_child(bar)
	_summary.size_flags_horizontal = SIZE_EXPAND_FILL
	_summary.clip_text = true
	bar.add_child(_summary)
	_create.text = "Create Rules Folder"
	_create.pressed.connect(_create_folder)
	bar.add_child(_create)
	_report.size_flags_vertical = SIZE_EXPAND_FILL
	_report.selection_enabled = true
	_report.meta_clicked.connect(_go_to)
	add_child(_report)
	visibility_changed.connect(refresh)


## Shows what loading these rules has found.
func show_rules(rules: StatRules) -> void:
	_rules = rules
	refresh()


## Writes the report anew, for the scene that is open now.
func refresh() -> void:
	if _rules == null:
		return
	var layers: PackedStringArray = Settings.read(Settings.LAYERS)
	var state: String = "The rules load" if _rules.is_valid() else "The rules do not load"
	_summary.text = "%s. Layers: %s" % [state, ", ".join(layers)]
	_create.visible = Array(layers).all(func(layer: String) -> bool: return layer in StatRules.packs())
	_report.clear()
	for diagnostic: Dictionary in _rules.diagnostics():
		_add_entry(diagnostic.severity, diagnostic.text, diagnostic.file)
	var scene: Node = EditorInterface.get_edited_scene_root()
	if scene != null:
		for node: Node in [scene] + scene.find_children("*"):
			var path: NodePath = scene.get_path_to(node)
			for message: String in StatNames.warnings(node):
				_add_entry("warning", "%s: %s" % [str(scene.name if node == scene else path), message], path)
	if _report.get_parsed_text().is_empty():
		_report.add_text("No mistakes.")


func _add_entry(severity: String, text: String, place: Variant) -> void:
	var editor_theme: Theme = EditorInterface.get_editor_theme()
	var color: String = "font_color" if severity == "note" else severity + "_color"
	var headline: String = text.get_slice("\n", 0)
	_report.push_font(editor_theme.get_font(&"source", &"EditorFonts"))
	_report.push_color(editor_theme.get_color(color, &"Editor"))
	_report.push_meta(place, RichTextLabel.META_UNDERLINE_ON_HOVER)
	_report.add_text(headline)
	_report.pop()
	_report.pop()
	_report.add_text(text.trim_prefix(headline).rstrip("\n") + "\n")
	_report.pop()


func _go_to(place: Variant) -> void:
	var scene: Node = EditorInterface.get_edited_scene_root()
	if place is NodePath:
		if scene != null and scene.has_node(place):
			EditorInterface.edit_node(scene.get_node(place))
	elif FileAccess.file_exists(place):
		EditorInterface.select_file(place)


func _create_folder() -> void:
	DirAccess.make_dir_recursive_absolute(FOLDER)
	if not FileAccess.file_exists(FIRST_FILE):
		var file: FileAccess = FileAccess.open(FIRST_FILE, FileAccess.WRITE)
		if file == null:
			push_error("cannot write %s: %s" % [FIRST_FILE, error_string(FileAccess.get_open_error())])
			return
		file.store_string(FIRST_TEXT)
		file.close()
	var layers: PackedStringArray = Settings.read(Settings.LAYERS)
	ProjectSettings.set_setting(Settings.LAYERS, layers + PackedStringArray([FOLDER]))
	ProjectSettings.save()
	EditorInterface.get_resource_filesystem().scan()
	refresh()
