"""Print how far a camera's frame, as the daemon would get it, is from the picture that is fed to it, in grey levels."""

import sys

import cv2
import numpy as np

from knownface.capture.picture import Picture
from knownface.capture.webcam import Webcam

fed = np.fromfile("/pictures/formats/GREY", np.uint8).reshape(240, 320)
camera = Webcam(sys.argv[1], zoom=1)
camera.skip()
frame = cv2.cvtColor(Picture(camera.read()).frame, cv2.COLOR_BGR2GRAY)
print(np.mean(cv2.absdiff(frame, cv2.resize(fed, frame.shape[::-1], interpolation=cv2.INTER_AREA))))
