extends Node
## A game's own script with pickers, which is not a tool script.

@export_custom(PROPERTY_HINT_NONE, "statblock:effect") var effect: StringName
@export_custom(PROPERTY_HINT_NONE, "statblock:attribute") var attribute: String
@export_custom(PROPERTY_HINT_NONE, "statblock:tag") var tags: Array[StringName]
@export_custom(PROPERTY_HINT_NONE, "statblock:ability") var abilities: PackedStringArray
@export var plain: String
