@tool
extends RefCounted
## Godot imports every CSV file as translations. This turns that off for tables of rules alone.

const Watcher := preload("../rules/watcher.gd")


## Sets each of these files that is a CSV table of the rules to "Keep File" in the Import dock.
static func keep(paths: PackedStringArray) -> void:
	var rule_files: PackedStringArray = Watcher.files()
	for path: String in paths:
		if path.get_extension().to_lower() != "csv" or not path.begins_with("res://"):
			continue
		if path in rule_files and _importer(path) != "keep":
			var options: ConfigFile = ConfigFile.new()
			options.set_value("remap", "importer", "keep")
			var error: Error = options.save(path + ".import")
			if error != OK:
				push_error("cannot write %s.import: %s" % [path, error_string(error)])


static func _importer(path: String) -> String:
	var options: ConfigFile = ConfigFile.new()
	return options.get_value("remap", "importer", "") if options.load(path + ".import") == OK else ""
