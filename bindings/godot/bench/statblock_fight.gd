extends "fight.gd"

var _fighters: Array[StatBlock] = []


func _ready() -> void:
	for index: int in FIGHTERS:
		var fighter := StatBlock.new()
		fighter.kit = &"Fighter"
		fighter.set_base(&"Power", _power_of(index))
		fighter.damaged.connect(_on_damaged)
		fighter.died.connect(_on_died)
		fighter.status_applied.connect(_on_status_applied)
		fighter.status_removed.connect(_on_status_removed)
		add_child(fighter)
		_fighters.append(fighter)


func _physics_process(_delta: float) -> void:
	for index: int in range(_next_frame(), FIGHTERS, frames_per_decision):
		var fighter: StatBlock = _fighters[index]
		var target: StatBlock = _fighters[(index + 1) % FIGHTERS]
		if fighter.is_dead():
			fighter.revive()
		elif not target.is_dead() and not fighter.activate(&"Venom", {target = target}):
			fighter.activate(&"Strike", {target = target})
		distance += fighter.value(&"Speed")


func _on_damaged(dealt: float, _type: StringName, _source: StatBlock) -> void:
	hits += 1
	damage += dealt


func _on_status_applied(_effect: StringName, _instance: int, _source: StatBlock) -> void:
	statuses_begun += 1


func _on_status_removed(_effect: StringName, _instance: int, _cause: StringName) -> void:
	statuses_ended += 1
