@tool
extends RefCounted
## Adds the controls' theme types to Godot's default theme, where a game's theme can override them and
## the theme editor lists them.

const SWEEP_COLOR: Color = Color(0, 0, 0, 0.5)
const TYPES: Dictionary[StringName, Dictionary] = {
	StatAbilityButton =
	{
		base = &"Button",
		colors =
		{
			label_color = Color.WHITE,
			sweep_color = SWEEP_COLOR,
			unusable_color = Color(0.05, 0.07, 0.15, 0.45)
		},
		constants = {sweep_margin = 1},
	},
	StatBar = {base = &"ProgressBar", colors = {label_color = Color.WHITE}, constants = {}},
	StatNumbers =
	{
		base = &"Control",
		colors = {damage_color = Color.WHITE, healing_color = Color(0.55, 1.0, 0.55)},
		constants = {},
	},
	StatStatusRow =
	{
		base = &"HBoxContainer",
		colors = {label_color = Color.WHITE, sweep_color = SWEEP_COLOR},
		constants = {icon_size = 32, sweep_margin = 1},
	},
	StatTooltip =
	{base = &"RichTextLabel", colors = {number_color = Color(1.0, 0.83, 0.42)}, constants = {width = 260}},
}


## Gives a control one of these types.
static func dress(control: Control, type: StringName) -> void:
	install()
	control.theme_type_variation = type


## Adds the types, unless they are there.
static func install() -> void:
	if ThemeDB.get_default_theme().is_type_variation(&"StatBar", &"ProgressBar"):
		return
	var theme: Theme = Theme.new()
	for type: StringName in TYPES:
		theme.set_type_variation(type, TYPES[type].base)
		for item: StringName in TYPES[type].colors:
			theme.set_color(item, type, TYPES[type].colors[item])
		for item: StringName in TYPES[type].constants:
			theme.set_constant(item, type, TYPES[type].constants[item])
	ThemeDB.get_default_theme().merge_with(theme)
