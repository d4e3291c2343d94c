@tool
@icon("../icons/bar.svg")
class_name StatBar
extends ProgressBar
## Shows a vital, such as health, and follows its regeneration.
##
## Its theme type is [code]StatBar[/code], with the items of [ProgressBar] and the colour
## [code]label_color[/code].

const DefaultTheme := preload("default_theme.gd")
const Follower := preload("follower.gd")
const Look := preload("look.gd")

## Whose vital to show. Without one, that of the character which this node is in.
@export var block: StatBlock:
	set(next):
		block = next
		_follower.follow()
## The vital to show. Without one, health.
@export_custom(PROPERTY_HINT_NONE, "statblock:vital") var vital: StringName:
	set(next):
		vital = next
		update_configuration_warnings()
		_follower.wake()
## Text over the bar, in which [code]{value}[/code] and [code]{max}[/code] are filled in, rounded up.
@export var format: String = "":
	set(next):
		format = next
		queue_redraw()
## If true, the bar is visible only while the vital is below its maximum.
@export var hide_when_full: bool = false:
	set(next):
		hide_when_full = next
		_follower.wake()

var _follower: Follower = Follower.new(self)


func _init() -> void:
	DefaultTheme.dress(self, &"StatBar")
	show_percentage = false
	step = 0


func _process(_delta: float) -> void:
	if Engine.is_editor_hint():
		set_process(false)
		return
	var shown: StatBlock = _follower.block()
	var pool: StringName = StatWorld.rules().role(&"health") if vital.is_empty() else vital
	var has_pool: bool = shown != null and StatWorld.rules().has(&"vital", pool) and shown.has_vital(pool)
	# A range without length would be drawn as full.
	max_value = shown.vital_max(pool) if has_pool and shown.vital_max(pool) > 0 else 1.0
	value = shown.vital_value(pool) if has_pool else 0.0
	if hide_when_full:
		visible = has_pool and value < max_value
	_follower.sleep_unless(has_pool and Follower.is_moving(shown, pool))


func _draw() -> void:
	Look.draw_label(self, self, text(), Vector2(0.5, 0.5))


func _get_configuration_warnings() -> PackedStringArray:
	return StatNames.warnings(self)


## Gives [member format] with its numbers filled in.
func text() -> String:
	return format.format({value = ceili(value), max = ceili(max_value)})
