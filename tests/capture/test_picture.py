import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from knownface.base.settings import CameraSettings
from knownface.capture.picture import Picture, Pixels

cameras = st.builds(
    CameraSettings, rotation=st.sampled_from([0, 90, 180, 270]), zoom=st.floats(1, 2), mirrored=st.booleans()
)


def spot(frame):
    moments = cv2.moments(frame[..., 0])
    return complex(moments["m10"], moments["m01"]) / moments["m00"] + 0.5 + 0.5j


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(600, 1300), st.integers(600, 1000), cameras, st.complex_numbers(max_magnitude=90), st.floats(1, 5))
def test_a_window_says_where_in_the_whole_frame_its_points_lie(width, height, camera, off_centre, zoom):
    image = np.zeros((height, width, 3), np.uint8)
    cv2.circle(image, (round(width / 2 + off_centre.real), round(height / 2 + off_centre.imag)), 12, (255,) * 3, -1)
    picture = Picture(image, camera)
    place = spot(picture.frame)
    near = picture.window(place + 3 - 2j, zoom)
    assert near.frame.shape == picture.frame.shape == (120, 160, 3)
    for window in (near, picture.whole(0.5)):
        assert abs(window.corner + spot(window.frame) / window.zoom - place) < 1


def test_a_window_at_full_detail_is_the_sources_own_pixels_and_stays_in_view():
    image = np.random.default_rng(0).integers(0, 256, (1080, 1920, 3), np.uint8)
    picture = Picture(image)
    assert picture.detail == 12 and picture.bounds == (0, 15, 160, 105)
    assert np.array_equal(picture.window(80 + 60j, 12).frame, image[480:600, 880:1040])
    corner = picture.window(0j, 12)
    assert np.array_equal(corner.frame, image[:120, :160]) and abs(corner.corner - 15j) < 1e-9
    zoomed = Picture(image, CameraSettings(zoom=2))
    assert np.array_equal(zoomed.window(0j, 6).frame, image[180:300, 480:640])


def test_only_as_much_is_decoded_as_is_asked_for():
    shares = []
    picture = Picture(Pixels(1280, 960, lambda share: shares.append(share) or np.zeros((240, 320, 3), np.uint8)))
    assert shares == []
    assert picture.frame is picture.frame and shares == [1 / 8]
    picture.window(0j, 4)
    assert shares == [1 / 8, 1 / 2]


@given(st.sampled_from([0, 90, 180, 270]))
def test_a_mirrored_camera_gives_what_a_plain_one_would_so_left_stays_left(rotation):
    scene = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    mounted = np.ascontiguousarray(np.rot90(scene[:, ::-1], rotation // 90))
    plain, mirrored = Picture(scene), Picture(mounted, CameraSettings(rotation=rotation, mirrored=True))
    assert np.array_equal(mirrored.frame, plain.frame)
    assert np.array_equal(mirrored.window(30 + 40j, 4).frame, plain.window(30 + 40j, 4).frame)
