extends TestCase
## The classes as Godot knows them.

const CLASSES: Array[StringName] = [
	&"StatWorld", &"StatBlock", &"StatRules", &"StatActivation", &"StatContext", &"StatNetwork"
]


# A new row of the API's table may have the name of one of Godot's own methods or signals.
func test_no_method_or_signal_hides_one_of_the_engine() -> void:
	for own: StringName in CLASSES:
		var base: StringName = ClassDB.get_parent_class(own)
		for method: Dictionary in ClassDB.class_get_method_list(own, true):
			check(not ClassDB.class_has_method(base, method.name), "%s.%s" % [own, method.name])
		for declared: Dictionary in ClassDB.class_get_signal_list(own, true):
			check(not ClassDB.class_has_signal(base, declared.name), "%s.%s" % [own, declared.name])
			check(not ClassDB.class_has_method(own, declared.name), "%s.%s" % [own, declared.name])


func test_the_kit_is_stored_and_asks_for_a_picker() -> void:
	var kit: Dictionary = ClassDB.class_get_property_list(&"StatBlock", true)[0]
	check_equal([kit.name, kit.hint_string, kit.usage], ["kit", "statblock:kit", PROPERTY_USAGE_DEFAULT])
