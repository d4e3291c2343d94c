extends Logger
## Keeps every error of the engine, a script or an extension until a test expects it or fails by it.

var _errors: Array[String] = []
# Godot logs from any thread.
var _lock: Mutex = Mutex.new()


## Forgets the oldest error that contains the text, and returns whether there was one.
func take(text: String) -> bool:
	_lock.lock()
	var index: int = _errors.find_custom(func(error: String) -> bool: return text in error)
	if index >= 0:
		_errors.remove_at(index)
	_lock.unlock()
	return index >= 0


func take_all() -> Array[String]:
	_lock.lock()
	var errors: Array[String] = _errors
	_errors = []
	_lock.unlock()
	return errors


func _log_error(
	_function: String,
	_file: String,
	_line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type == ERROR_TYPE_WARNING:
		return
	_lock.lock()
	_errors.append(("%s %s" % [code, rationale]).strip_edges())
	_lock.unlock()
