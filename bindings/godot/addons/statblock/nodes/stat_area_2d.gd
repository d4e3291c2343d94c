@tool
@icon("../icons/area_2d.svg")
class_name StatArea2D
extends Area2D
## Holds an area or a surface of the rules on each character that overlaps this node.
##
## A character is a body or an area with a [StatBlock] child. The hold ends when the character leaves,
## when either node is freed, and when [member Area2D.monitoring] is turned off.

const Overlaps := preload("overlaps.gd")

## The name under [code][areas][/code] to hold, if any. Overlapping areas each give their own hold.
@export_custom(PROPERTY_HINT_NONE, "statblock:area") var area: StringName:
	set(value):
		area = value
		_overlaps.renew()
## The name under [code][surfaces][/code] to stand on, if any. Of overlapping surfaces, the one with
## the highest [member Area2D.priority] counts, and among equals the one entered last.
@export_custom(PROPERTY_HINT_NONE, "statblock:surface") var surface: StringName:
	set(value):
		surface = value
		_overlaps.renew()
## Who gets the credit for what [member area] does, such as the caster of a cloud.
@export var source: StatBlock

var _overlaps: Overlaps = Overlaps.new(self)


func _get_configuration_warnings() -> PackedStringArray:
	if area.is_empty() and surface.is_empty():
		return ["Choose an area or a surface."]
	return StatNames.warnings(self)


## Gives the blocks that are inside, also those that the area does not affect.
func blocks() -> Array[StatBlock]:
	return _overlaps.blocks()
