extends "statblock_fight.gd"
## The same fight with the manual's two tips for a crowd.


func _enter_tree() -> void:
	StatWorld.set_recorded_events([&"damaged", &"died", &"status_applied", &"status_removed"])


func _exit_tree() -> void:
	StatWorld.set_recorded_events(null)


# The loop is written out again, because a shared loop would add a script call to each timed activation.
func _physics_process(_delta: float) -> void:
	for index: int in range(_next_frame(), FIGHTERS, frames_per_decision):
		var fighter: StatBlock = _fighters[index]
		var target: StatBlock = _fighters[(index + 1) % FIGHTERS]
		if fighter.is_dead():
			fighter.revive()
		elif not target.is_dead() and not fighter.try_activate(&"Venom", target):
			fighter.try_activate(&"Strike", target)
		distance += fighter.value(&"Speed")
