extends "fight.gd"

const Fighter: GDScript = preload("plain_fighter.gd")

var _fighters: Array[Fighter] = []


func _ready() -> void:
	for index: int in FIGHTERS:
		var fighter: Fighter = Fighter.new()
		fighter.power = _power_of(index)
		fighter.damaged.connect(_on_damaged)
		fighter.died.connect(_on_died)
		fighter.status_applied.connect(_on_status_applied)
		fighter.status_removed.connect(_on_status_removed)
		add_child(fighter)
		_fighters.append(fighter)


func _physics_process(delta: float) -> void:
	for fighter: Fighter in _fighters:
		fighter.tick(delta)
	for index: int in range(_next_frame(), FIGHTERS, frames_per_decision):
		var fighter: Fighter = _fighters[index]
		var target: Fighter = _fighters[(index + 1) % FIGHTERS]
		if fighter.is_dead:
			fighter.revive()
		elif not target.is_dead and not fighter.venom(target):
			fighter.strike(target)
		distance += fighter.speed


func _on_damaged(dealt: float) -> void:
	hits += 1
	damage += dealt


func _on_status_applied(_effect: StringName) -> void:
	statuses_begun += 1


func _on_status_removed(_effect: StringName) -> void:
	statuses_ended += 1
