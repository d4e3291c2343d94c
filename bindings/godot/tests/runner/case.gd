@tool
class_name TestCase
extends Node
## The base of every `test_*.gd`. Each method `test_*` runs on a new node in the tree, which is then
## freed with its children. A test fails by a failed check, an unexpected error, or checking nothing.

const ErrorLog: GDScript = preload("error_log.gd")

var error_log: ErrorLog
var check_count: int = 0
var failures: Array[String] = []


func before_each() -> void:
	pass


func after_each() -> void:
	pass


func check(holds: bool, message: String = "the check failed") -> void:
	check_count += 1
	if not holds:
		failures.append("%s: %s" % [_place_in_test(), message])


## An int equals a float of the same value, and a String equals a StringName of the same text.
func check_equal(actual: Variant, expected: Variant) -> void:
	# Unlike `==`, `in` takes operands of any two types.
	var equal: bool = actual in [expected]
	if typeof(actual) in [TYPE_INT, TYPE_FLOAT] and typeof(expected) in [TYPE_INT, TYPE_FLOAT]:
		equal = actual == expected
	check(equal, "expected %s, got %s" % [var_to_str(expected), var_to_str(actual)])


func check_near(actual: float, expected: float, tolerance: float = 1e-6) -> void:
	check(absf(actual - expected) <= tolerance, "expected about %s, got %s" % [expected, actual])


## Checks that Godot has logged an error with this text. Call it after the mistake, once per error.
func check_error(text: String) -> void:
	check(error_log.take(text), "no error contains %s" % var_to_str(text))


func frames(count: int = 1) -> void:
	for _frame: int in count:
		await get_tree().process_frame


func physics_frames(count: int = 1) -> void:
	for _frame: int in count:
		await get_tree().physics_frame


func _place_in_test() -> String:
	var trace: ScriptBacktrace = Engine.capture_script_backtraces()[0]
	for frame: int in trace.get_frame_count():
		if trace.get_frame_file(frame) != trace.get_frame_file(0):
			return "%s:%d" % [trace.get_frame_file(frame), trace.get_frame_line(frame)]
	return "an unknown line"
