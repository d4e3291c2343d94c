extends Fighter
## A goblin or a wolf: it runs at the nearest foe and strikes.


func _physics_process(delta: float) -> void:
	var targets: Array[Fighter] = foes()
	steering = Vector2.ZERO
	if not targets.is_empty():
		if reaches(targets[0], "Strike"):
			_strike(targets[0])
		else:
			steering = position.direction_to(targets[0].position)
	super(delta)


func _strike(foe: Fighter) -> void:
	# The rules refuse this while it is on cooldown.
	if stats.activate("Strike", {target = foe}) != null:
		face(foe.position)
		var lunge: Vector2 = position.direction_to(foe.position) * 12
		create_tween().tween_property(_sprite, "position", Vector2.ZERO, 0.2).from(lunge)
