@tool
extends RefCounted
## What the controls share: icons, text and the sweep of a timer.

const Settings := preload("../settings.gd")

const ICON_EXTENSIONS: PackedStringArray = ["svg", "png", "webp"]


## Loads the `icon` of a definition: a path, or a file's name in the icon folder. Null if there is none.
static func icon(icon_name: String) -> Texture2D:
	if icon_name.is_empty():
		return null
	var folder: String = Settings.read(Settings.ICON_FOLDER)
	var path: String = icon_name if icon_name.is_absolute_path() else folder.path_join(icon_name)
	if ResourceLoader.exists(path):
		return load(path) as Texture2D
	for extension: String in ICON_EXTENSIONS:
		if ResourceLoader.exists(path + "." + extension):
			return load(path + "." + extension) as Texture2D
	return null


## Gives the `name` or `description` of a definition, in the game's locale if the rules have that.
static func label(kind: StringName, definition: StringName, key: String) -> String:
	var rules: StatRules = StatWorld.rules()
	var locale: String = TranslationServer.get_locale()
	for language: String in [locale, locale.replace("_", "-"), locale.get_slice("_", 0)]:
		if language in rules.languages():
			var translated: Variant = rules.translated(kind, definition, key, language)
			if translated:
				return translated
	var text: String = rules.label(kind, definition)[key]
	return definition if text.is_empty() and key == "name" else text


## Draws outlined text in the control's font, at a point of the control's rectangle: (0.5, 0.5) is
## the middle, and (1, 1) the lower right corner.
static func draw_label(canvas: Control, themed: Control, text: String, anchor: Vector2) -> void:
	var font: Font = themed.get_theme_font(&"font")
	var font_size: int = themed.get_theme_font_size(&"font_size")
	var extent: Vector2 = font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size)
	var corner: Vector2 = Vector2(3, 0) + (canvas.size - Vector2(6, 0) - extent) * anchor
	var tint: Color = themed.get_theme_color(&"label_color")
	draw_text(canvas, font, font_size, text, corner + Vector2(0, font.get_ascent(font_size)), tint)


## Draws text with a dark outline, from the left end of its baseline.
static func draw_text(
	canvas: Control, font: Font, font_size: int, text: String, at: Vector2, tint: Color
) -> void:
	var outline: Color = Color(0.05, 0.05, 0.1, tint.a)
	canvas.draw_string_outline(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, 5, outline)
	canvas.draw_string(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, tint)


## Shades a share of the control, which reaches back from twelve o'clock against the clock.
static func draw_sweep(canvas: Control, themed: Control, share: float) -> void:
	var half: Vector2 = canvas.size / 2 - Vector2.ONE * themed.get_theme_constant(&"sweep_margin")
	var tint: Color = themed.get_theme_color(&"sweep_color")
	var middle: Vector2 = canvas.size / 2
	# Each eighth of a turn ends at a corner or at the middle of an edge, so it is one triangle.
	for eighth: int in ceili(share * 8):
		var from: Vector2 = middle + half * _on_square(eighth / 8.0)
		var to: Vector2 = middle + half * _on_square(minf((eighth + 1) / 8.0, share))
		canvas.draw_primitive([middle, from, to], [tint, tint, tint], [])


static func _on_square(turns: float) -> Vector2:
	var direction: Vector2 = Vector2.UP.rotated(-turns * TAU)
	return direction / maxf(absf(direction.x), absf(direction.y))
