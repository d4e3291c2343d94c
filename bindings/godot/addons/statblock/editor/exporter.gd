@tool
extends EditorExportPlugin
## Puts the files of the rules into an exported game, which Godot leaves out since they are no resources.

const Watcher := preload("../rules/watcher.gd")

var _added: PackedStringArray = []


func _get_name() -> String:
	return "statblock"


func _export_begin(_features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
	for diagnostic: Dictionary in StatRules.from_project().diagnostics():
		if diagnostic.severity == "error":
			get_export_platform().add_message(
				EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Rules", diagnostic.text
			)
	_added = []
	for path: String in Watcher.files():
		if path.begins_with("res://") and path not in _added:
			add_file(path, FileAccess.get_file_as_bytes(path), false)
			_added.append(path)


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if path in _added:
		skip()
