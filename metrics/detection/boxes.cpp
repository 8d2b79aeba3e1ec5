#include "devmetrics/boxes.h"

namespace devmetrics {

Boxes::Boxes(std::vector<ImageBoxes> detections, std::vector<ImageBoxes> objects)
    : y_pred(std::move(detections)), y(std::move(objects)) {
  TORCH_CHECK_VALUE(y_pred.size() == y.size(), "Boxes: y_pred has ", y_pred.size(),
                    " images, but y has ", y.size(), "; give an image with no boxes empty tensors");
}

}  // namespace devmetrics
