extends Control
## One status of a [StatStatusRow]. It is drawn with the row's theme items.

const Look := preload("look.gd")
const Tooltip := preload("tooltip.gd")

## The entry of [method StatBlock.statuses] that is shown.
var status: Dictionary = {}
## The definition's icon. Without one, the first letters of its name are drawn.
var texture: Texture2D
## The share of the status's time that has passed, from 0 to 1.
var sweep: float = 0.0

var _block: StatBlock


func _draw() -> void:
	var row: Control = get_parent()
	if row.has_theme_stylebox(&"frame"):
		draw_style_box(row.get_theme_stylebox(&"frame"), Rect2(Vector2.ZERO, size))
	elif texture == null:
		draw_rect(Rect2(Vector2.ZERO, size), Color(0.2, 0.22, 0.3))
	if texture != null:
		draw_texture_rect(texture, Rect2(Vector2.ZERO, size), false)
	else:
		Look.draw_label(self, row, tooltip_text.left(2), Vector2(0.5, 0.5))
	Look.draw_sweep(self, row, sweep)
	if status.stacks > 1:
		Look.draw_label(self, row, str(status.stacks), Vector2.ONE)


func _make_custom_tooltip(_text: String) -> Object:
	if not is_instance_valid(_block):
		return null
	var given: Dictionary = {magnitude = status.magnitude, stacks = status.stacks, rank = status.rank}
	if is_instance_valid(status.source) and status.source.is_spawned():
		given.source = status.source
	return Tooltip.new(&"effect", status.effect, _block.effect_tooltip(status.effect, given))


## Shows the present state of a status of [param block].
func show_status(block: StatBlock, next: Dictionary) -> void:
	if next.icon != status.get("icon"):
		texture = Look.icon(next.icon if next.icon else "")
	if next.name != status.get("name"):
		tooltip_text = Look.label(&"effect", next.effect, "name")
	_block = block
	status = next
	sweep = clampf(1.0 - next.remaining / next.duration, 0, 1) if is_timed() else 0.0
	modulate.a = 0.4 if next.inactive else 1.0
	custom_minimum_size = Vector2.ONE * get_parent().get_theme_constant(&"icon_size")
	queue_redraw()


## Tells whether the status runs out by itself.
func is_timed() -> bool:
	return status.remaining != null and is_finite(status.remaining) and status.duration
