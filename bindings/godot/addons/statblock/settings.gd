@tool
extends RefCounted
## The add-on's project settings.

const LAYERS: String = "statblock/rules/layers"
const RELOAD_ON_SAVE: String = "statblock/rules/reload_on_save"
const ICON_FOLDER: String = "statblock/interface/icon_folder"


## Lists the settings in the Project Settings window.
static func declare() -> void:
	var defaults: Dictionary[String, Variant] = _defaults()
	for setting: String in defaults:
		ProjectSettings.set_setting(setting, read(setting))
		ProjectSettings.set_initial_value(setting, defaults[setting])
		ProjectSettings.set_as_basic(setting, true)
	ProjectSettings.add_property_info({name = ICON_FOLDER, type = TYPE_STRING, hint = PROPERTY_HINT_DIR})


## Gives a setting's value. Godot does not store a setting that is at its default.
static func read(setting: String) -> Variant:
	return ProjectSettings.get_setting(setting, _defaults()[setting])


static func _defaults() -> Dictionary[String, Variant]:
	return {LAYERS: PackedStringArray(["adventure"]), RELOAD_ON_SAVE: true, ICON_FOLDER: "res://icons"}
