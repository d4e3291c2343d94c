@tool
@icon("../icons/projectile_3d.svg")
class_name StatProjectile3D
extends Area3D
## Flies straight, and runs its ability's [code]on_hit[/code] on the characters that it touches.
##
## It passes its user and the dead, stops at a body without a [StatBlock], and frees itself. Its hits
## use the user's values at activation, even if the user is gone by then.

## A character was hit.
signal hit(block: StatBlock)
## The flight is over, and the node is about to be freed.
signal ended

const Flight := preload("flight.gd")

## Metres per second. To miss nothing, the shape must be as long as the step of one physics frame.
@export var speed: float = 20.0
## Seconds until the flight ends by itself.
@export var lifetime: float = 3.0
## How many characters it flies on through after hitting them.
@export_range(0, 10, 1, "or_greater") var pierce: int = 0
## It passes characters that have one of these tags, such as the user's team.
@export_custom(PROPERTY_HINT_NONE, "statblock:tag") var ignored_tags: Array[StringName] = []

## Metres per second, in global space. Change it in flight to steer or to fall.
var velocity: Vector3

var _flight: Flight = Flight.new(self)


# Unlike `_physics_process`, this still runs when a script that extends this one has its own.
func _notification(what: int) -> void:
	if what == NOTIFICATION_PHYSICS_PROCESS:
		_flight.step()


func _get_configuration_warnings() -> PackedStringArray:
	return StatNames.warnings(self)


## Sets off with the result of [method StatBlock.activate], and turns its -z axis along
## [param direction]. Call it once the node is in the tree. A null activation frees the node.
func launch(activation: StatActivation, direction: Vector3) -> void:
	velocity = direction.normalized() * speed
	if not direction.is_zero_approx():
		global_basis = Basis(Quaternion(Vector3.FORWARD, direction.normalized())).scaled_local(scale)
	_flight.start(activation)
