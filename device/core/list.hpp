#pragma once

namespace plumb {

// A place in one List. `Tag` lets an object be in several lists. It leaves when destroyed.
template <class Tag = void>
class ListNode {
 public:
  ListNode() = default;
  ListNode(const ListNode&) = delete;
  ListNode& operator=(const ListNode&) = delete;
  ~ListNode() { unlink(); }

  bool linked() const { return next_ != nullptr; }
  void unlink() {
    if (!next_) return;
    next_->previous_ = previous_;
    previous_->next_ = next_;
    next_ = nullptr;
  }

 private:
  template <class, class>
  friend class List;
  ListNode* next_ = nullptr;
  ListNode* previous_ = nullptr;
};

// An intrusive first-in, first-out list. It owns nothing and never allocates.
template <class T, class Tag = void>
class List {
  using Node = ListNode<Tag>;

 public:
  List() { head_.next_ = head_.previous_ = &head_; }
  ~List() {
    while (!empty()) head_.next_->unlink();
  }

  bool empty() const { return head_.next_ == &head_; }
  T* first() const { return item(head_.next_); }
  T* after(const T& current) const { return item(static_cast<const Node&>(current).next_); }

  void push_back(T& added) {
    Node& node = added;
    node.next_ = &head_;
    node.previous_ = head_.previous_;
    head_.previous_->next_ = &node;
    head_.previous_ = &node;
  }

  T* pop_front() {
    Node* node = head_.next_;
    if (node == &head_) return nullptr;
    node->unlink();
    return static_cast<T*>(node);
  }

 private:
  T* item(Node* node) const { return node == &head_ ? nullptr : static_cast<T*>(node); }
  Node head_;
};

}  // namespace plumb
