extends Node
## A fighter of fight.toml as a careful programmer writes one by hand: typed, with its speed cached,
## with no dictionaries, and ticked from one loop, which is faster than a callback on each node.

signal damaged(dealt: float)
signal died
signal status_applied(effect: StringName)
signal status_removed(effect: StringName)

const Fighter: GDScript = preload("plain_fighter.gd")
const BASE_SPEED: float = 4.0
const MAX_HEALTH: float = 100.0
const MAX_STAMINA: float = 50.0

var power: float = 20.0
var armour: float = 100.0
var speed: float = BASE_SPEED
var health: float = MAX_HEALTH
var stamina: float = MAX_STAMINA
var is_dead: bool = false
var _strike_cooldown: float = 0.0
var _venom_cooldown: float = 0.0
var _statuses: Array[Status] = []


func tick(delta: float) -> void:
	_strike_cooldown -= delta
	_venom_cooldown -= delta
	if is_dead:
		return
	health = minf(health + delta, MAX_HEALTH)
	stamina = minf(stamina + 8.0 * delta, MAX_STAMINA)
	var has_ended: bool = false
	for status: Status in _statuses:
		status.remaining -= delta
		has_ended = has_ended or status.remaining <= 0.0
		if status.pulse_damage > 0.0:
			status.until_pulse -= delta
			if status.until_pulse <= 0.0:
				status.until_pulse += 1.0
				take_damage(status.pulse_damage)
	if has_ended:
		_drop_ended_statuses()


func strike(target: Fighter) -> bool:
	if _strike_cooldown > 0.0 or stamina < 10.0:
		return false
	_strike_cooldown = 1.0
	stamina -= 10.0
	target.take_damage(power * 100.0 / (100.0 + target.armour))
	return true


func venom(target: Fighter) -> bool:
	if _venom_cooldown > 0.0 or stamina < 5.0:
		return false
	_venom_cooldown = 4.0
	stamina -= 5.0
	target.apply(Status.new(&"Poison", 3.0, 1.0, 4.0))
	target.apply(Status.new(&"Slow", 2.0, 0.5, 0.0))
	return true


func take_damage(amount: float) -> void:
	var dealt: float = minf(amount, health)
	health -= dealt
	damaged.emit(dealt)
	if health <= 0.0:
		is_dead = true
		for status: Status in _statuses:
			status.remaining = 0.0
		_drop_ended_statuses()
		died.emit()


func apply(status: Status) -> void:
	_statuses.append(status)
	speed *= status.speed_factor
	status_applied.emit(status.effect)


func revive() -> void:
	is_dead = false
	health = MAX_HEALTH


func _drop_ended_statuses() -> void:
	var left: Array[Status] = []
	speed = BASE_SPEED
	for status: Status in _statuses:
		if status.remaining > 0.0:
			left.append(status)
			speed *= status.speed_factor
		else:
			status_removed.emit(status.effect)
	_statuses = left


class Status:
	var effect: StringName
	var remaining: float
	var speed_factor: float
	var pulse_damage: float
	var until_pulse: float = 1.0

	func _init(named: StringName, duration: float, factor: float, damage: float) -> void:
		effect = named
		remaining = duration
		speed_factor = factor
		pulse_damage = damage
