@tool
extends Node
## Runs the tests of the files and folders that follow `--` on the command line, and then quits.
## `.ci/godot` looks for the first and last lines that this prints.

const ErrorLog: GDScript = preload("error_log.gd")

var _error_log: ErrorLog = ErrorLog.new()
var _passed: int = 0
var _failed: int = 0


func _ready() -> void:
	await get_tree().process_frame
	OS.add_logger(_error_log)
	print("tests begin")
	for path: String in OS.get_cmdline_user_args():
		if path.ends_with(".gd"):
			await _run_file(path)
			continue
		for file: String in DirAccess.get_files_at(path):
			if file.match("test_*.gd"):
				await _run_file(path.path_join(file))
		_fail_on_errors(path)
	OS.remove_logger(_error_log)
	print("tests end: %d passed, %d failed" % [_passed, _failed])
	get_tree().quit(0 if _passed > 0 and _failed == 0 else 1)


func _run_file(path: String) -> void:
	var script: GDScript = load(path)
	var tests: Array[String] = []
	if script != null and script.can_instantiate():
		for method: Dictionary in script.get_script_method_list():
			var method_name: String = method["name"]
			if method_name.begins_with("test_"):
				tests.append(method_name)
	if tests.is_empty():
		push_error("no test can run: the file must compile, and needs @tool in the editor")
	_fail_on_errors(path)
	for test: String in tests:
		await _run_test(script, test)


func _run_test(script: GDScript, test: String) -> void:
	var title: String = "%s %s" % [script.resource_path.get_file(), test]
	print(title)
	var case: TestCase = script.new()
	case.error_log = _error_log
	var failures: Array[String] = case.failures
	get_tree().root.add_child(case)
	for method: String in ["before_each", test, "after_each"]:
		await case.call(method)
	if case.check_count == 0:
		failures.append("the test checks nothing")
	case.queue_free()
	await case.tree_exited
	await get_tree().process_frame
	if _report(title, failures):
		_passed += 1


func _fail_on_errors(title: String) -> void:
	_report(title, [])


# Returns whether there was neither a failure nor an error.
func _report(title: String, failures: Array[String]) -> bool:
	for error: String in _error_log.take_all():
		failures.append("unexpected error: " + error)
	for failure: String in failures:
		print("FAILED %s: %s" % [title, failure])
	if not failures.is_empty():
		_failed += 1
	return failures.is_empty()
