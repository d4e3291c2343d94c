class_name Fighter
extends CharacterBody2D
## Anyone who walks and can die. The numbers come from the kit of its [StatBlock].

## The part of the clearing that can be walked on.
const FIELD: Rect2 = Rect2(30, 110, 900, 360)

## Where to walk. Its length is at most 1.
var steering: Vector2

var _stride: float = 0.0

@onready var stats: StatBlock = $StatBlock
@onready var _sprite: Sprite2D = $Sprite


func _ready() -> void:
	stats.damaged.connect(_flash.unbind(3))
	stats.died.connect(_fall)


func _physics_process(delta: float) -> void:
	velocity = steering * stats.value("MoveSpeed")
	move_and_slide()
	position = position.clamp(FIELD.position, FIELD.end)
	_stride += velocity.length() * delta
	_sprite.rotation = sin(_stride / 8) * 0.09 * steering.length()
	face(position + steering)


## Turns the picture toward a point.
func face(point: Vector2) -> void:
	if absf(point.x - position.x) > 0.1:
		_sprite.flip_h = point.x < position.x


## Gives the living fighters of the other team, nearest first.
func foes() -> Array[Fighter]:
	var team: StringName = &"Team.Goblin" if stats.has_tag("Team.Hero") else &"Team.Hero"
	var found: Array[Fighter] = []
	for fighter: Fighter in get_tree().get_nodes_in_group("fighters"):
		if fighter.stats.has_tag(team) and not fighter.stats.is_dead():
			found.append(fighter)
	found.sort_custom(func(a: Fighter, b: Fighter) -> bool: return distance_to(a) < distance_to(b))
	return found


## Gives the distance to a node, in pixels.
func distance_to(other: Node2D) -> float:
	return position.distance_to(other.position)


## Tells whether an ability's `range` in the rules reaches a fighter.
func reaches(other: Fighter, ability: StringName) -> bool:
	return distance_to(other) <= StatWorld.rules().data("ability", ability, "range")


func _flash() -> void:
	create_tween().tween_property(_sprite, "self_modulate", Color.WHITE, 0.2).from(Color(2, 1.1, 1.1))


func _fall() -> void:
	set_physics_process(false)
	$Shape.set_deferred("disabled", true)
	var tween: Tween = create_tween()
	tween.tween_property(_sprite, "rotation", PI / 2, 0.15)
	tween.tween_property(self, "modulate:a", 0.0, 0.4)
	tween.tween_callback(queue_free)
