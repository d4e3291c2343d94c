class_name Hero
extends Fighter
## The player's mage. The rules pay for each ability and time it, and this script gives it a place.

const BOLT: PackedScene = preload("res://things/bolt.tscn")
const WOLF: PackedScene = preload("res://fighters/wolf.tscn")
const GOBLIN_LAYER: int = 1
const STAFF_HEIGHT: Vector2 = Vector2(0, -20)

## False while a script steers in the player's place.
var reads_keys: bool = true

var _heading: Vector2 = Vector2.RIGHT


func _physics_process(delta: float) -> void:
	if reads_keys:
		steering = Input.get_vector("left", "right", "up", "down")
	if steering != Vector2.ZERO:
		_heading = steering.normalized()
	var is_dashing: bool = stats.running("Dash") != null
	set_collision_mask_value(GOBLIN_LAYER, not is_dashing)
	if is_dashing:
		steering = _heading
	super(delta)


## Uses an ability, if the rules allow that now.
func use(ability: StringName) -> void:
	match ability:
		&"Firebolt":
			_throw_bolt()
		&"FrostNova":
			stats.activate(ability, {targets = foes().filter(reaches.bind(ability))})
		&"SummonWolf":
			_summon_wolf()
		_:
			stats.activate(ability)


func _throw_bolt() -> void:
	var activation: StatActivation = stats.activate("Firebolt")
	if activation == null:
		return
	var targets: Array[Fighter] = foes()
	var bolt: StatProjectile2D = BOLT.instantiate()
	bolt.position = position + STAFF_HEIGHT
	add_sibling(bolt)
	bolt.launch(activation, targets[0].position - position if targets else _heading)
	face(position + bolt.velocity)


func _summon_wolf() -> void:
	if stats.activate("SummonWolf") == null:
		return
	var wolf: Fighter = WOLF.instantiate()
	wolf.position = position + _heading * 40
	add_sibling(wolf)
	wolf.stats.apply("Summoned", {source = stats})
