@tool
extends EditorDebuggerPlugin
## Gives each running game a tab in the Debugger panel, and carries its messages.

const DebuggerTab := preload("debugger_tab.gd")
const Probe := preload("../live/probe.gd")

var _tabs: Dictionary[int, DebuggerTab] = {}


func _has_capture(capture: String) -> bool:
	return capture == Probe.CHANNEL


func _capture(message: String, data: Array, session_id: int) -> bool:
	if message != Probe.ANSWER:
		return false
	_tabs[session_id].show_answer(data[0])
	return true


func _setup_session(session_id: int) -> void:
	var tab: DebuggerTab = DebuggerTab.new()
	_tabs[session_id] = tab
	tab.asked.connect(_ask.bind(session_id))
	get_session(session_id).add_session_tab(tab)


func _ask(filter: String, handle: int, session_id: int) -> void:
	var session: EditorDebuggerSession = get_session(session_id)
	if session.is_active():
		session.send_message(Probe.QUESTION, [filter, handle])
