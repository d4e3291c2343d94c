@tool
extends HBoxContainer
## Shows a running game's entities, the numbers of one, and the explanation of one of those.

## The tab wants a new answer. It asks only while it is visible.
signal asked(filter: String, handle: int)

const RowTree := preload("row_tree.gd")

const SECONDS_BETWEEN_QUESTIONS: float = 0.25

var _filter: LineEdit = LineEdit.new()
var _status: Label = Label.new()
var _entities: RowTree = RowTree.new()
var _details: RowTree = RowTree.new()
var _explanation: RichTextLabel = RichTextLabel.new()


func _init() -> void:
	name = "Stats"
	var left: VBoxContainer = VBoxContainer.new()
	_filter.placeholder_text = "Filter by path or kit"
	_filter.clear_button_enabled = true
	_entities.size_flags_vertical = SIZE_EXPAND_FILL
	_entities.item_selected.connect(_ask)
	_status.text = "Run the game to see its entities."
	_status.clip_text = true
	for control: Control in [_filter, _entities, _status]:
		left.add_child(control)
	_details.item_selected.connect(_explain)
	_explanation.selection_enabled = true
	_explanation.size_flags_stretch_ratio = 2
	_details.size_flags_stretch_ratio = 1.3
	var font: Font = EditorInterface.get_editor_theme().get_font(&"source", &"EditorFonts")
	_explanation.add_theme_font_override(&"normal_font", font)
	for control: Control in [left, _details, _explanation]:
		control.size_flags_horizontal = SIZE_EXPAND_FILL
		add_child(control)
	var timer: Timer = Timer.new()
	timer.wait_time = SECONDS_BETWEEN_QUESTIONS
	timer.autostart = true
	timer.timeout.connect(_ask)
	add_child(timer)


## Shows what `live/probe.gd` has answered.
func show_answer(answer: Dictionary) -> void:
	_entities.show_rows(answer.entities)
	_details.show_rows(answer.details)
	_status.text = "%d of %d entities at %.1f s" % [answer.entities.size(), answer.matches, answer.time]
	_explain()


func _ask() -> void:
	if is_visible_in_tree():
		asked.emit(_filter.text, _entities.selected_row().get("key", 0))


func _explain() -> void:
	var text: String = _details.selected_row().get("explanation", "Choose an entity, and then a number.")
	# Setting the same text again would clear the user's selection.
	if text != _explanation.text:
		_explanation.text = text
