extends RichTextLabel
## The tooltip of an ability or a status: its name, its description, and its `tooltip` with coloured numbers.
##
## Text goes in through `add_text` alone, so that brackets in the rules are never read as BBCode.

const DefaultTheme := preload("default_theme.gd")
const Look := preload("look.gd")

var _title: String
var _description: String
var _parts: Array
var _footer: String


func _init(kind: StringName, definition: StringName, filled: Dictionary, footer: String = "") -> void:
	DefaultTheme.dress(self, &"StatTooltip")
	fit_content = true
	_title = Look.label(kind, definition, "name")
	_description = Look.label(kind, definition, "description")
	_parts = filled.get("parts", [])
	_footer = footer


# The theme is known only inside the tree.
func _ready() -> void:
	custom_minimum_size.x = get_theme_constant(&"width")
	push_bold()
	add_text(_title)
	pop()
	if not _description.is_empty():
		add_text("\n" + _description)
	if not _parts.is_empty():
		add_text("\n")
	var plain: Color = get_theme_color(&"default_color")
	for part: Dictionary in _parts:
		push_color(plain if part.value == null else get_theme_color(&"number_color"))
		add_text(part.text)
		pop()
	if not _footer.is_empty():
		push_color(Color(plain, 0.65))
		add_text("\n" + _footer)
		pop()
