extends Node
## What both fights share. Each fighter attacks the next one, and decides once in `frames_per_decision`.

const FIGHTERS: int = 1000

var frames_per_decision: int = 1
var hits: int = 0
var damage: float = 0.0
var deaths: int = 0
var statuses_begun: int = 0
var statuses_ended: int = 0
var distance: float = 0.0
var _frame: int = 0


func tally() -> String:
	var counts: Array = [hits, damage, deaths, statuses_begun, statuses_ended, distance]
	return "%d hits for %.3f, %d deaths, %d statuses begun and %d ended, %.0f walked" % counts


func _power_of(index: int) -> float:
	return 16 + index % 7 * 4


# Gives the first fighter that decides in this frame.
func _next_frame() -> int:
	_frame += 1
	return _frame % frames_per_decision


func _on_died() -> void:
	deaths += 1
