extends TestCase
## Every test here must fail. `.ci/godot runner` counts them.


func test_a_false_check() -> void:
	check(false)


func test_unequal_values() -> void:
	check_equal({"speed": [1]}, {"speed": [2]})


func test_values_of_different_types() -> void:
	check_equal("1", 1)


func test_a_number_that_is_not_near() -> void:
	check_near(NAN, 1.0)


func test_no_check() -> void:
	await frames()


func test_an_unexpected_error() -> void:
	check(true)
	push_error("a surprise")


func test_an_error_with_another_text() -> void:
	push_error("a surprise")
	check_error("did you mean")


func test_a_missing_error() -> void:
	check_error("did you mean")


func test_a_script_error_after_waiting() -> void:
	check(true)
	await physics_frames()
	var nothing: Node = null
	nothing.queue_free()
