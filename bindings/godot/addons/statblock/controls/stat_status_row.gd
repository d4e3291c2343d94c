@tool
@icon("../icons/status_row.svg")
class_name StatStatusRow
extends HBoxContainer
## Shows an icon for each status, with its stacks, its time as a sweep, and a tooltip.
##
## Its theme type is [code]StatStatusRow[/code], with the constants [code]icon_size[/code] and
## [code]sweep_margin[/code], the colours [code]sweep_color[/code] and [code]label_color[/code], the
## style [code]frame[/code], [code]font[/code] and [code]font_size[/code].

const DefaultTheme := preload("default_theme.gd")
const Follower := preload("follower.gd")
const StatusIcon := preload("status_icon.gd")

## Whose statuses to show. Without one, those of the character which this node is in.
@export var block: StatBlock:
	set(next):
		block = next
		_follower.follow()
## If set, only statuses at or below this tag are shown.
@export_custom(PROPERTY_HINT_NONE, "statblock:tag") var under_tag: StringName:
	set(next):
		under_tag = next
		update_configuration_warnings()
		_follower.wake()

var _follower: Follower = Follower.new(self)
# By the id of the instance.
var _icons: Dictionary[int, StatusIcon] = {}


func _init() -> void:
	DefaultTheme.dress(self, &"StatStatusRow")
	theme_changed.connect(_follower.wake)


func _process(_delta: float) -> void:
	var shown: StatBlock = _follower.block()
	var unused: Dictionary[int, StatusIcon] = _icons
	var is_moving: bool = false
	_icons = {}
	for status: Dictionary in shown.statuses() if shown != null else []:
		if under_tag.is_empty() or ("%s." % status.status).begins_with(under_tag + "."):
			var icon: StatusIcon = unused[status.id] if status.id in unused else _add_icon()
			unused.erase(status.id)
			_icons[status.id] = icon
			icon.show_status(shown, status)
			is_moving = is_moving or icon.is_timed()
	for icon: StatusIcon in unused.values():
		icon.free()
	_follower.sleep_unless(is_moving)


func _get_configuration_warnings() -> PackedStringArray:
	return StatNames.warnings(self)


func _add_icon() -> StatusIcon:
	var icon: StatusIcon = StatusIcon.new()
	icon.size_flags_vertical = SIZE_SHRINK_CENTER
	icon.mouse_filter = mouse_filter
	add_child(icon)
	return icon
