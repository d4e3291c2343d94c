@tool
extends RefCounted
## The workings of [StatProjectile2D] and [StatProjectile3D].

const Find := preload("find.gd")

var _node: Node
var _activation: StatActivation
var _seconds_left: float
var _hit_ids: Array[int] = []


func _init(node: Node) -> void:
	_node = node
	node.body_entered.connect(_on_touched.bind(true))
	node.area_entered.connect(_on_touched.bind(false))
	node.ready.connect(func() -> void: _node.set_physics_process(_activation != null))


## Begins the flight, or ends it at once if the activation was refused.
func start(activation: StatActivation) -> void:
	_activation = activation
	_seconds_left = _node.lifetime
	_hit_ids.clear()
	if activation == null:
		_node.queue_free()
	_node.set_physics_process(activation != null)


## Moves the node on by one physics frame.
func step() -> void:
	if _activation == null:
		return
	var delta: float = _node.get_physics_process_delta_time()
	_node.global_position += _node.velocity * delta
	_seconds_left -= delta
	if _seconds_left <= 0:
		_end()


func _on_touched(collider: Node, is_body: bool) -> void:
	if _activation == null:
		return
	var block: StatBlock = Find.touched(collider)
	if block == null:
		if is_body:
			_end()
		return
	if not _can_hit(block):
		return
	_hit_ids.append(block.get_instance_id())
	_activation.report_hit(block)
	# A handler of the hit's signals may have freed the block.
	if is_instance_valid(block):
		_node.hit.emit(block)
	if _hit_ids.size() > _node.pierce:
		_end()


func _can_hit(block: StatBlock) -> bool:
	if block == _activation.user() or block.get_instance_id() in _hit_ids:
		return false
	return block.is_spawned() and not block.is_dead() and not _node.ignored_tags.any(block.has_tag)


func _end() -> void:
	_activation = null
	_node.queue_free()
	_node.ended.emit()
