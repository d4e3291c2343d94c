extends "addon/stage.gd"
## The bar, the row of statuses and the ability's button.

const Settings := preload("res://addons/statblock/settings.gd")

var _mage: StatBlock


func before_each() -> void:
	super()
	_mage = character(&"Mage")


func test_a_bar_follows_damage_and_sleeps_in_between() -> void:
	var bar: StatBar = await _add(StatBar.new(), {format = "{value} of {max}", hide_when_full = true})
	check_equal([bar.value, bar.visible, bar.is_processing()], [100.0, false, false])
	_mage.damage(30.5)
	await frames(2)
	check_equal([bar.value, bar.visible, bar.is_processing()], [69.5, true, false])
	check_equal(bar.text(), "70 of 100")


func test_a_bar_follows_regeneration_through_its_delay_and_then_sleeps() -> void:
	var bar: StatBar = await _add(StatBar.new(), {vital = &"Mana"})
	_mage.drain("Mana", 10)
	await frames(60)
	check_near(bar.value, 45, 0.4)
	await frames(35)
	check_equal([bar.value, bar.is_processing()], [50.0, false])


func test_a_bar_goes_on_after_its_character_was_frozen() -> void:
	var bar: StatBar = await _add(StatBar.new(), {vital = &"Mana"})
	_mage.drain("Mana", 10)
	_mage.set_time_scale(0)
	await frames(10)
	_mage.set_time_scale(1)
	await frames(60)
	check_near(bar.value, 45, 0.4)


func test_a_bar_changes_its_block_and_outlives_it() -> void:
	var orc: StatBlock = character(&"Orc")
	orc.damage(60)
	var bar: StatBar = await _add(StatBar.new(), {})
	bar.block = orc
	await frames(2)
	check_equal(bar.value, 40)
	_mage.damage(1)
	check(not bar.is_processing(), "the old block wakes nothing")
	orc.get_parent().free()
	await frames(2)
	check_equal([bar.value, bar.is_processing()], [0.0, false])


func test_a_bar_follows_a_reload() -> void:
	var bar: StatBar = await _add(StatBar.new(), {})
	StatWorld.reload(StatRules.from_toml("vitals.Health = 250\nkits.Mage = {}"))
	await frames(2)
	check_equal(bar.max_value, 250)


func test_a_wrong_name_is_one_error_with_a_suggestion() -> void:
	await _add(StatBar.new(), {vital = &"Manna"})
	await _add(StatAbilityButton.new(), {ability = &"Blot"})
	_mage.damage(1)
	await frames(2)
	check_error("did you mean `Mana`")
	check_error("did you mean `Bolt`")


func test_a_row_shows_statuses_with_their_stacks_and_time() -> void:
	var row: StatStatusRow = await _add(StatStatusRow.new(), {})
	_mage.apply("Might")
	_mage.apply("Rage", {stacks = 3})
	await frames(2)
	check_equal([row.get_child_count(), row.is_processing()], [1, false])
	check_equal([row.get_child(0).status.stacks, row.get_child(0).texture], [3, null])
	_mage.apply("Slow")
	await frames(30)
	check_near(row.get_child(1).sweep, 0.5, 0.04)
	check_equal(row.get_child(1).texture.resource_path.get_file(), "bar.svg")
	await frames(35)
	check_equal([row.get_child_count(), row.is_processing()], [1, false])


func test_a_row_follows_stacks_that_a_command_adds() -> void:
	var row: StatStatusRow = await _add(StatStatusRow.new(), {})
	var rage: int = _mage.apply("Rage")
	await frames(2)
	StatWorld.add_stacks(rage, 2)
	await frames(2)
	check_equal(row.get_child(0).status.stacks, 3)


func test_a_row_keeps_to_its_tag_and_its_theme() -> void:
	var theme: Theme = Theme.new()
	theme.set_constant("icon_size", "StatStatusRow", 20)
	_mage.apply("Rage")
	_mage.apply("Slow")
	var row: StatStatusRow = await _add(StatStatusRow.new(), {under_tag = &"Status.Buff", theme = theme})
	check_equal([row.get_child_count(), row.get_child(0).status.effect], [1, &"Rage"])
	check_equal(row.get_child(0).size, Vector2(20, 20))


func test_a_button_sweeps_and_is_dimmed_until_the_cost_can_be_paid() -> void:
	var button: StatAbilityButton = await _add(StatAbilityButton.new(), {ability = &"Bolt"})
	var heard: Array = []
	button.activated.connect(func(activation: StatActivation) -> void: heard.append(activation.ability()))
	button.refused.connect(func(refusal: Dictionary) -> void: heard.append(refusal.kind))
	check_equal([button.is_usable(), button.is_processing()], [true, false])
	button.pressed.emit()
	button.pressed.emit()
	check_equal(heard, [&"Bolt", &"cooldown"])
	await frames(15)
	check_near(button.sweep(), 0.75, 0.04)
	await frames(60)
	check_equal([button.sweep(), button.is_usable()], [0.0, false])
	await frames(20)
	check(button.is_usable(), "30 mana are back")
	await frames(130)
	check(not button.is_processing(), "the button sleeps once mana is full")


func test_a_button_follows_a_cooldown_that_a_command_sets() -> void:
	var button: StatAbilityButton = await _add(StatAbilityButton.new(), {ability = &"Bolt"})
	_mage.set_cooldown("Bolt", 1)
	await frames(2)
	check(not button.is_usable() and button.sweep() > 0.9, "the cooldown is shown")


func test_a_button_aims_at_its_target_and_never_at_its_user() -> void:
	var orc: StatBlock = character(&"Orc")
	var button: StatAbilityButton = await _add(StatAbilityButton.new(), {ability = &"Jab"})
	check(button.is_usable(), "lacking a target does not dim it")
	button.pressed.emit()
	button.target = orc
	button.pressed.emit()
	button.activates = false
	button.pressed.emit()
	check_equal([_mage.vital_value("Health"), orc.vital_value("Health")], [100.0, 95.0])


func test_a_button_finds_its_icon_in_the_icon_folder_and_keeps_its_own() -> void:
	ProjectSettings.set_setting(Settings.ICON_FOLDER, "res://addons/statblock/icons")
	var own: Texture2D = PlaceholderTexture2D.new()
	var plain: StatAbilityButton = await _add(StatAbilityButton.new(), {ability = &"Bolt"})
	var dressed: StatAbilityButton = await _add(StatAbilityButton.new(), {ability = &"Bolt", icon = own})
	ProjectSettings.set_setting(Settings.ICON_FOLDER, null)
	check_equal([plain.icon.resource_path.get_file(), dressed.icon], ["bar.svg", own])


func test_tooltips_show_the_present_numbers_and_keep_brackets_as_text() -> void:
	var button: StatAbilityButton = await _add(StatAbilityButton.new(), {ability = &"Bolt"})
	_mage.apply("Might")
	_mage.apply("Slow", {magnitude = 0.25})
	var row: StatStatusRow = await _add(StatStatusRow.new(), {})
	check_equal(_tooltip(button), "[url=x]Bolt[/url]\nA [i]plain[/i] bolt.\nDeals 50 [lb]\n30 Mana · 1 s")
	check_equal(_tooltip(row.get_child(0)), "[b]Slow[/b]\n[color=red]Speed times 0.25")


func test_a_name_is_in_the_locale_of_the_game() -> void:
	var button: StatAbilityButton = await _add(StatAbilityButton.new(), {ability = &"Bolt"})
	var locale: String = TranslationServer.get_locale()
	TranslationServer.set_locale("de_AT")
	check_equal(button.get_tooltip(), "Blitz")
	TranslationServer.set_locale(locale)


func _add(control: Control, properties: Dictionary) -> Control:
	for property: StringName in properties:
		control.set(property, properties[property])
	_mage.get_parent().add_child(control)
	await frames(3)
	return control


func _tooltip(control: Control) -> String:
	var label: RichTextLabel = control.call("_make_custom_tooltip", "")
	add_child(label)
	return label.get_parsed_text()
